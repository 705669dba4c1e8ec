#include "ui/window/navigator.h"

#include "ui/kit/session_link.h"
#include "ui/widgets/layout.h"
#include "ui/window/banners.h"
#include "ui/window/connection_page.h"
#include "ui/window/side_bar.h"

#include <QLineEdit>
#include <QStackedWidget>

#include <algorithm>

namespace tidewatch {

Navigator::Navigator(PageHost& host, const QList<PageKind>& kinds, Banners& banners, QLineEdit& filter)
    : m_host(host)
    , m_banners(banners)
    , m_filter(filter)
    , m_sideBar(new SideBar)
    , m_stack(new QStackedWidget)
    , m_connection(new ConnectionPage)
{
    m_stack->addWidget(m_connection);
    for (const PageKind& kind : kinds) {
        Page* page = m_pages.emplace_back(kind.make(host));
        m_stack->addWidget(page);
        m_sideBar->addPage(page);
        connect(page, &Page::changed, this, &Navigator::showCurrent);
    }
    m_current = home();

    auto* pages = new QFrame;
    pages->setObjectName("pages");
    vbox({&banners, {m_stack, 1}}, 0, pages);
    hbox({m_sideBar, {pages, 1}}, 0, this);

    connect(m_sideBar, &SideBar::pageChosen, this, [this](const Page* page) { goTo(page->objectName()); });
    connect(&filter, &QLineEdit::textChanged, this, [this](const QString& text) {
        m_current->setFilter(text);
        m_banners.showRestoredFilter({});
    });
    connect(&filter, &QLineEdit::returnPressed, this, [this] { m_current->setFocus(); });
    connect(&banners, &Banners::filterClearWanted, &filter, &QLineEdit::clear);
    connect(m_connection, &ConnectionPage::retryWanted, this, [&host] { host.link().reconnect(); });
    connect(m_connection, &ConnectionPage::cancelWanted, this, [&host] { host.link().cancel(); });
}

Page* Navigator::firstPage(const std::function<bool(const Page*)>& matches) const
{
    return m_pages.value(std::ranges::find_if(m_pages, matches) - m_pages.begin());
}

Page* Navigator::pageShowing(const ObjectRef& object) const
{
    return m_current->shows(object) ? m_current : firstPage([&](const Page* page) { return page->shows(object); });
}

Page* Navigator::pageForFiles() const
{
    return firstPage(&Page::takesFiles);
}

void Navigator::refresh(const QStringList& changedParts)
{
    for (Page* page : std::as_const(m_pages))
        page->refresh(changedParts);
    m_connection->present(m_host.state().connection, m_host.link().loginOutput());
    m_current->isOffered() ? showCurrent() : goTo({});
}

void Navigator::showCurrent()
{
    m_sideBar->refresh(m_current);
    m_banners.showConnection(m_current->spansContexts() ? nullptr : &m_host.link());
    QWidget* wanted = m_current->isReady() ? static_cast<QWidget*>(m_current) : m_connection;
    if (wanted == m_stack->currentWidget())
        return;
    const bool isTyping = m_filter.hasFocus();
    m_stack->setCurrentWidget(wanted);
    if (!isTyping)
        wanted->setFocus();
}

void Navigator::goTo(const QString& view)
{
    Page* named = firstPage([&](const Page* page) { return page->objectName() == view && page->isOffered(); });
    m_current = named ? named : home();
    m_current->setFilter(m_filter.text());
    showCurrent();
    m_stack->currentWidget()->setFocus();
}

void Navigator::reveal(Page* page, const ObjectRef& object)
{
    if (!page)
        return;
    m_filter.clear();
    goTo(page->objectName());
    page->reveal(object);
}

void Navigator::reveal(const Finding& finding)
{
    const auto page = std::find_if(m_pages.crbegin(), m_pages.crend(),
                                   [&](const Page* each) { return each->showsFinding(finding); });
    if (page == m_pages.crend())
        return;
    m_filter.clear();
    goTo((*page)->objectName());
    (*page)->revealFinding(finding);
}

void Navigator::enterContext()
{
    if (m_current->spansContexts())
        goTo(firstPage(std::not_fn(&Page::spansContexts))->objectName());
}

} // namespace tidewatch
