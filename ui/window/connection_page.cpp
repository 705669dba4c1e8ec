#include "ui/window/connection_page.h"

#include "core/base/text.h"
#include "ui/widgets/button.h"
#include "ui/widgets/code_box.h"
#include "ui/widgets/layout.h"

#include <QProgressBar>

namespace tidewatch {

QString describeLoading(const Connection& connection)
{
    QStringList waiting = connection.loading;
    std::ranges::stable_sort(waiting, std::greater(),
                             [&](const QString& resource) { return connection.listed[resource]; });
    for (QString& resource : waiting) {
        if (const qsizetype count = connection.listed[resource]; count > 0)
            resource += u" (%L1 so far)"_s.arg(count);
    }
    const qsizetype read = connection.listed.size() - waiting.size();
    return u"%1 of %2 read."_s.arg(read).arg(counted(connection.listed.size(), u"kind"_s))
        + (waiting.isEmpty() ? QString() : u" Waiting for %1."_s.arg(listed(waiting)));
}

ConnectionPage::ConnectionPage()
    : m_busy(new QProgressBar)
    , m_words(new CodeBox({}, 10))
    , m_retry(new Button("retry", u"Try again"_s))
    , m_open(new Button(u"Open a kubeconfig…"_s))
    , m_demo(new Button("demo", u"Try the demo"_s))
    , m_cancel(new Button("cancelLogin", u"Cancel"_s))
{
    setObjectName("connection");
    m_busy->setRange(0, 0);
    m_busy->setFixedWidth(200);
    addContent(m_words);
    addContent(asWidget(hbox({m_busy}, 0)));
    for (Button* button : {m_retry, m_open, m_demo, m_cancel})
        addButton(button);
    connect(m_retry, &Button::clicked, this, &ConnectionPage::retryWanted);
    connect(m_open, &Button::clicked, this, &ConnectionPage::kubeconfigWanted);
    connect(m_demo, &Button::clicked, this, &ConnectionPage::demoWanted);
    connect(m_cancel, &Button::clicked, this, &ConnectionPage::cancelWanted);
}

void ConnectionPage::present(const Connection& connection, const QString& loginOutput)
{
    const bool failed = connection.phase == Connection::Phase::Failed && connection.error;
    const bool loggingIn = connection.phase == Connection::Phase::Connecting && !loginOutput.isEmpty();
    QString words = loggingIn ? loginOutput : QString();
    if (failed) {
        presentFailure(connection, *connection.error);
        words = connection.error->message();
    } else {
        presentWait(connection, loggingIn);
    }
    m_words->setText(words);
    m_words->setVisible(!words.isEmpty());
    m_busy->parentWidget()->setVisible(!failed);
    m_cancel->setVisible(!failed);
    m_retry->setVisible(failed);
    m_open->setVisible(failed && !connection.playback);
    m_demo->setVisible(failed && connection.error->kind == Error::Kind::NoConfig);
}

void ConnectionPage::presentWait(const Connection& connection, bool loggingIn)
{
    if (loggingIn) {
        set(u"key"_s, u"Waiting for you to log in"_s, u"The login plugin of this context says:"_s, Tone::Busy);
    } else if (connection.playback) {
        set(u"file"_s, u"Reading "_s + connection.playback->fileNames(), {}, Tone::Busy);
    } else if (connection.phase == Connection::Phase::Loading) {
        set(u"layers"_s, u"Reading "_s + connection.context, describeLoading(connection), Tone::Busy);
    } else {
        set(u"server"_s, connection.context.isEmpty() ? u"Connecting"_s : u"Connecting to "_s + connection.context,
            connection.server, Tone::Busy);
    }
}

void ConnectionPage::presentFailure(const Connection& connection, const Error& error)
{
    const auto say = [&](const QString& icon, Tone tone, const QString& title, const QString& advice) {
        set(icon, title, error.hint.isEmpty() ? advice : capitalized(error.hint), tone);
    };
    const bool aboutFile = error.kind == Error::Kind::NoConfig;
    m_open->setRole(aboutFile ? Button::Role::Primary : Button::Role::Normal);
    m_retry->setRole(aboutFile ? Button::Role::Normal : Button::Role::Primary);

    if (connection.playback)
        return say(u"file"_s, Tone::Critical, u"Could not open "_s + connection.playback->fileNames(),
                   u"Open another file, or go to the live cluster."_s);
    switch (error.kind) {
    case Error::Kind::NoConfig:
        return set(
            u"file"_s, u"No kubeconfig found"_s,
            u"Tidewatch connects with the same file as kubectl, and installs nothing in the cluster. Open one, or "
            "set KUBECONFIG and start again."_s,
            Tone::Info);
    case Error::Kind::Config:
        return say(u"file"_s, Tone::Critical, u"The kubeconfig cannot be used"_s,
                   u"Fix it and try again, or pick another context or file."_s);
    case Error::Kind::Credentials:
        return say(u"key"_s, Tone::Critical, u"Could not log in to "_s + connection.context,
                   u"Log in again as you would for kubectl, then try again."_s);
    case Error::Kind::Forbidden:
        return say(u"lock"_s, Tone::Warning, u"You may not read this in "_s + connection.context,
                   u"Pick a namespace that you have rights in, at the top of the window."_s);
    case Error::Kind::Network:
        return say(u"offline"_s, Tone::Critical, u"Cannot reach "_s + connection.server,
                   u"Check your network, VPN or tunnel, or pick another context."_s);
    case Error::Kind::Cancelled:
        return say(u"offline"_s, Tone::Neutral, u"Not connected"_s,
                   u"You cancelled the connection. Try again, or pick another context."_s);
    default:
        return say(u"server"_s, Tone::Critical, u"Cannot read "_s + connection.context,
                   u"Try again, or pick another context."_s);
    }
}

} // namespace tidewatch
