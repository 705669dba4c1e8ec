#pragma once

#include "ui/kit/fleet.h"
#include "ui/kit/page_host.h"

#include <QPointer>

namespace tidewatch {

/// The window as seen from any one open context. Reading leaves the focus alone; a fix or a link moves it there first.
class ContextHost : public PageHost {
public:
    /// `select` takes the place of revealing a finding.
    ContextHost(PageHost& window, std::function<void(const Finding&)> select);

    void setLink(SessionLink* link) { m_link = link; }
    bool isInFocus() const { return &link() == &m_window.link(); }

    Fleet& fleet() override { return m_window.fleet(); }
    SessionLink& link() const override { return m_link ? *m_link : m_window.link(); }
    const Settings& settings() const override { return m_window.settings(); }
    void changeSettings(const Settings& settings) override { m_window.changeSettings(settings); }
    QString whyActionsAreOffIn(const SessionLink& link) const override { return m_window.whyActionsAreOffIn(link); }
    void reviewFix(const ActionRequest& request) override;
    void showContext(const QString& name) override { m_window.showContext(name); }
    void pickContexts() override { m_window.pickContexts(); }
    bool canReveal(const ObjectRef& object) const override;
    void reveal(const ObjectRef& object) override;
    void reveal(const Finding& finding) override { m_select(finding); }
    const QList<Page*>& pages() const override { return m_window.pages(); }
    void revealOn(Page* page, const ObjectRef& object) override;

private:
    /// False if the context has been closed.
    bool takeFocus();

    PageHost& m_window;
    std::function<void(const Finding&)> m_select;
    QPointer<SessionLink> m_link;
};

} // namespace tidewatch
