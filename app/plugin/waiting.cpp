#include "app/plugin/waiting.h"

#include "app/plugin/console.h"

#include <QEventLoop>
#include <QTimer>

namespace tidewatch::plugin {

void waitFor(const Session& session, const std::function<bool(const State&)>& reached, std::optional<Duration> limit)
{
    if (reached(session.state()))
        return;
    QEventLoop loop;
    QObject::connect(&session, &Session::updated, &loop, [&] {
        if (reached(session.state()))
            loop.quit();
    });
    if (limit)
        QTimer::singleShot(std::min<Duration>(*limit, Duration(std::numeric_limits<int>::max())), Qt::PreciseTimer,
                           &loop, &QEventLoop::quit);
    loop.exec();
}

Result<> waitUntilLoaded(const Session& session)
{
    using enum Connection::Phase;
    QObject::connect(&session, &Session::loginOutput, &session, [](const QString& text) {
        for (const QString& line : text.split(u'\n', Qt::SkipEmptyParts))
            err().print({line});
    });
    QObject::connect(&session, &Session::otherResourceRefused, &session,
                     [](const QString& name, const QString& reason) {
                         err().paragraph({"warning: ", Style::Yellow}, u"%1 is not watched. %2"_s.arg(name, reason));
                     });
    waitFor(session, [](const State& state) {
        return state.connection.phase != Connecting && state.connection.phase != Loading;
    });

    // A server that has just started turns its first watches away for a moment.
    waitFor(
        session, [](const State& state) { return state.connection.phase != Stale; }, 10s);

    const Connection& connection = session.state().connection;
    if (connection.phase == Failed && connection.error)
        return *connection.error;
    if (connection.playback) {
        err().paragraph({connection.playback->cutOff ? "warning: " : "note: ", Style::Yellow},
                        connection.playback->describe());
        return {};
    }
    if (connection.insecure)
        err().paragraph({"warning: ", Style::Yellow},
                        u"The certificate of %1 is not checked."_s.arg(connection.server));
    if (const Duration skew = std::chrono::abs(connection.clockOffset); skew > 30s)
        err().paragraph(
            {"warning: ", Style::Yellow},
            u"This machine's clock is %1 off the server's. Ages go by the server's."_s.arg(describeDuration(skew)));
    return {};
}

} // namespace tidewatch::plugin
