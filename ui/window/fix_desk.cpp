#include "ui/window/fix_desk.h"

#include "ui/dialogs/fix_dialog.h"
#include "ui/kit/fleet.h"
#include "ui/window/banners.h"

namespace tidewatch {

FixDesk::FixDesk(const Fleet& fleet, Banners& banners)
    : m_fleet(fleet)
    , m_banners(banners)
{
    connect(&banners, &Banners::fixWanted, this, &FixDesk::bringBack);
    connect(&banners, &Banners::reconnectWanted, this, [this] {
        isRunning() && m_context == m_fleet.focused().name() ? bringBack() : m_fleet.focused().reconnect();
    });
}

FixDialog* FixDesk::dialog() const
{
    return m_fix;
}

bool FixDesk::isRunning() const
{
    return m_fix && m_fix->stage() == FixDialog::Stage::Running;
}

QString FixDesk::whyActionsAreOff(const SessionLink& link) const
{
    if (!link.files().isEmpty())
        return whyFilesTakeNoActions();
    if (!m_fleet.marks())
        return u"The read-only marks cannot be read."_s;
    if (m_fleet.marks()->value(link.name()).readOnly)
        return u"This context is marked read-only."_s;
    if (m_fleet.markOf(link).readOnly)
        return u"This cluster is marked read-only under another name."_s;
    if (link.isReadOnly())
        return u"Read-only mode is on."_s;
    if (link.state().connection.phase != Connection::Phase::Live)
        return u"Fixes are off until the connection is live."_s;
    return isRunning() ? u"Another fix is running."_s : QString();
}

void FixDesk::review(const ActionRequest& request)
{
    const SessionLink& link = m_fleet.focused();
    if (const QString why = whyActionsAreOff(link); !why.isEmpty())
        return m_banners.report({Error::Kind::Refused, {}, u"The fix was not started"_s, why});
    drop();
    // It holds this session for good, wherever the focus goes, and ends before it.
    auto* fix = new FixDialog(*link.session(), request, m_banners.window());
    connect(&link, &SessionLink::sessionEnding, fix, [fix] { delete fix; });
    m_fix = fix;
    m_context = link.name();
    connect(fix, &FixDialog::stageChanged, this, [this, fix] {
        if (const std::optional<Outcome>& outcome = fix->outcome(); outcome && fix->stage() == FixDialog::Stage::Ended)
            emit ended(u"%1 · %2"_s.arg(headlineOf(outcome->kind).second, m_context), fix->title());
        emit stageChanged();
    });
    connect(fix, &FixDialog::rejected, this, &FixDesk::showBanner);
    connect(fix, &FixDialog::dismissed, this, &FixDesk::drop);
    fix->open();
    showBanner();
}

void FixDesk::showBanner()
{
    m_banners.showFix(m_fix, m_fleet.hasSeveral() ? m_context : QString());
}

void FixDesk::bringBack()
{
    m_fix->open();
    showBanner();
}

void FixDesk::drop()
{
    if (m_fix) {
        m_fix->hide();
        m_fix->deleteLater();
    }
    m_fix = nullptr;
    showBanner();
}

} // namespace tidewatch
