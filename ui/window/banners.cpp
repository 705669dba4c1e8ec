#include "ui/window/banners.h"

#include "core/base/text.h"
#include "core/domain/clock_warning.h"
#include "ui/dialogs/fix_dialog.h"
#include "ui/kit/fleet.h"
#include "ui/widgets/button.h"
#include "ui/widgets/layout.h"
#include "ui/widgets/notice.h"
#include "ui/window/connection_page.h"

namespace tidewatch {

Banners::Banners(const Fleet& fleet)
{
    vbox(space::small, this);
    m_loading = add("loading", {});
    m_stale = add("stale", u"Reconnect"_s);
    m_clock = add("clock", u"Dismiss"_s);
    m_login = add("login", u"Cancel the login"_s);
    m_loggedOut = add("loggedOut", u"Log in again"_s);
    m_fix = add("fix", u"Show"_s);
    m_filter = add("restoredFilter", u"Clear the filter"_s);
    m_problem = add("problem", u"Dismiss"_s);
    connect(m_stale.button, &Button::clicked, this, &Banners::reconnectWanted);
    connect(m_clock.button, &Button::clicked, this, [this] {
        m_clockDismissed = true;
        clear(m_clock);
    });
    connect(m_loggedOut.button, &Button::clicked, this, [&fleet] { fleet.focused().retryLogin(); });
    connect(m_login.button, &Button::clicked, this, [&fleet] { fleet.focused().cancelLogin(); });
    connect(m_fix.button, &Button::clicked, this, &Banners::fixWanted);
    connect(m_filter.button, &Button::clicked, this, &Banners::filterClearWanted);
    connect(m_problem.button, &Button::clicked, this, [this] { clear(m_problem); });
}

Banners::Banner Banners::add(const char* name, const QString& buttonText)
{
    const Banner banner{new Notice, new Button(buttonText, Button::Role::Link)};
    banner.notice->setObjectName(name);
    banner.button->setObjectName(banner.notice->objectName() + "Button");
    banner.notice->addControl(banner.button);
    banner.button->setHidden(buttonText.isEmpty());
    layout()->addWidget(banner.notice);
    return banner;
}

void Banners::set(const Banner& banner, Tone tone, const QString& heading, const QString& text)
{
    banner.notice->set(tone, heading, text);
    layout()->setContentsMargins(space::page, layout()->isEmpty() ? 0 : space::medium, space::page, 0);
}

void Banners::showConnection(const SessionLink* link)
{
    if (link && link->hasOutline())
        set(m_loading, Tone::Busy, u"Health and findings follow once everything is read"_s,
            describeLoading(link->state().connection));
    else
        clear(m_loading);

    const bool hasRows = link && link->hasData();
    const Connection connection = hasRows ? link->state().connection : Connection{.phase = Connection::Phase::Live};
    const QString trouble = connection.error ? capitalized(connection.error->message()) : QString();
    if (connection.phase == Connection::Phase::Live || connection.phase == Connection::Phase::Loading)
        clear(m_stale);
    else
        set(m_stale, Tone::Warning, u"What you see may be out of date, so fixes are off"_s, trouble);

    set(m_clock, Tone::Info, {}, m_clockDismissed ? QString() : clockWarning(connection.clockOffset));

    const QString output = hasRows ? link->loginOutput().right(600).trimmed() : QString();
    set(m_login, Tone::Info, output.isEmpty() ? QString() : u"The login plugin says:"_s, output);

    const bool refused = connection.error && connection.error->kind == Error::Kind::Credentials;
    if (hasRows && output.isEmpty() && link->usesLoginPlugin() && (refused || link->isLoginCancelled()))
        set(m_loggedOut, Tone::Warning, u"You are not logged in to %1"_s.arg(link->name()));
    else
        clear(m_loggedOut);
}

void Banners::showFix(const FixDialog* fix, const QString& context)
{
    if (!fix || fix->isVisible())
        return clear(m_fix);
    const std::optional<Outcome>& outcome = fix->outcome();
    const auto [tone, word] = outcome ? headlineOf(outcome->kind) : std::pair(Tone::Busy, u"Running"_s);
    set(m_fix, tone, dotted({word, context, fix->title()}));
}

void Banners::showRestoredFilter(const QString& text)
{
    set(m_filter, Tone::Warning,
        text.isEmpty() ? QString() : u"The filter “%1” is still on from last time, and may hide findings"_s.arg(text));
}

void Banners::report(const Error& error)
{
    set(m_problem, Tone::Warning, capitalized(error.message()), error.hint);
}

} // namespace tidewatch
