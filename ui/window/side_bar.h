#pragma once

#include "ui/kit/page.h"

#include <QFrame>

class QBoxLayout;

namespace tidewatch {

class SideBar : public QFrame {
    Q_OBJECT
public:
    static constexpr int fixedWidth = 192;

    explicit SideBar(QWidget* parent = nullptr);

    /// Its object name is "go:" and the page's.
    void addPage(PageId id);
    void setPageVisible(PageId id, bool visible);
    void setCurrent(PageId id);
    void setCount(PageId id, const PageCount& count);

signals:
    void pageChosen(tidewatch::PageId id);
    void settingsChosen();

private:
    class Entry;

    QBoxLayout* m_pageLines;
    QMap<PageId, Entry*> m_entries;
};

} // namespace tidewatch
