#pragma once

#include "ui/window/pages.h"

class QLineEdit;
class QStackedWidget;

namespace tidewatch {

class Banners;
class ConnectionPage;
class SideBar;

/// The side bar and the pages, and which of them is in sight.
class Navigator : public QWidget {
public:
    /// It takes the banners into its layout.
    Navigator(PageHost& host, const QList<PageKind>& kinds, Banners& banners, QLineEdit& filter);

    SideBar* sideBar() const { return m_sideBar; }
    ConnectionPage* connectionPage() const { return m_connection; }
    const QList<Page*>& pages() const { return m_pages; }
    Page* current() const { return m_current; }
    // Each of these may be null.
    Page* pageShowing(const ObjectRef& object) const;
    Page* pageForFiles() const;

    void refresh(const QStringList& changedParts);
    /// To the page on key 1, if none of that name is offered.
    void goTo(const QString& view);
    void reveal(Page* page, const ObjectRef& object);
    void reveal(const Finding& finding);
    /// Leaves a page that spans the contexts.
    void enterContext();

private:
    Page* firstPage(const std::function<bool(const Page*)>& matches) const;
    Page* home() const { return m_pages.value(1, m_pages.first()); }
    void showCurrent();

    PageHost& m_host;
    Banners& m_banners;
    QLineEdit& m_filter;
    SideBar* m_sideBar;
    QStackedWidget* m_stack;
    ConnectionPage* m_connection;
    QList<Page*> m_pages;
    Page* m_current = nullptr;
};

} // namespace tidewatch
