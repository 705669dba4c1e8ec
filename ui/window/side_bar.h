#pragma once

#include "ui/kit/page.h"

#include <QFrame>

class QBoxLayout;

namespace tidewatch {

class SideBar : public QFrame {
    Q_OBJECT
public:
    static constexpr int fixedWidth = 192;

    SideBar();

    /// Its object name is "go:" and the page's.
    void addPage(Page* page);
    /// Shows which pages are offered, and their counts.
    void refresh(const Page* current);

signals:
    void pageChosen(tidewatch::Page* page);
    void settingsChosen();

private:
    class Entry;

    QBoxLayout* m_pageLines;
    QHash<const Page*, Entry*> m_entries;
};

} // namespace tidewatch
