#include "app/plugin/waiting.h"

#include "app/plugin/console.h"
#include "core/base/text.h"
#include "core/domain/clock_warning.h"

#include <QEventLoop>
#include <QTimer>

namespace tidewatch::plugin {
namespace {

QString speakerOf(const Session& session)
{
    const kube::ConnectionOptions& connection = session.options().connection;
    return connection.besideOthers ? connection.context + ": " : QString();
}

bool isUnderWay(const Connection& connection)
{
    return connection.phase == Connection::Phase::Connecting || connection.phase == Connection::Phase::Loading;
}

Error tooSlow(const Connection& connection, Duration limit)
{
    const QString cause = connection.phase == Connection::Phase::Loading
        ? u"the lists of %1 did not arrive"_s.arg(listed(connection.loading, 3))
        : u"the server did not answer, or the login did not finish,"_s;
    return {
        Error::Kind::Network, {}, cause + " within " + describeDuration(limit), u"Give it longer with --timeout."_s};
}

} // namespace

void waitFor(const Session& session, std::optional<Duration> limit, const std::function<bool(const State&)>& reached)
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

void waitForAnswers(const Session& session)
{
    const Duration limit = session.options().depth == Depth::Everything ? 60s : 15s;
    waitFor(session, limit, [](const State& state) { return state.unanswered == 0; });
}

Result<> waitUntilLoaded(const Session& session, std::optional<Duration> limit)
{
    using enum Connection::Phase;
    QObject::connect(&session, &Session::loginOutput, &session, [&session](const QString& text) {
        for (const QString& line : text.split(u'\n', Qt::SkipEmptyParts))
            err().print({speakerOf(session) + line});
    });
    QObject::connect(&session, &Session::otherResourceRefused, &session,
                     [&session](const QString& name, const QString& reason) {
                         warn(speakerOf(session) + u"%1 is not watched. %2"_s.arg(name, reason));
                     });
    waitFor(session, limit, [](const State& state) { return !isUnderWay(state.connection); });

    // A server that has just started turns its first watches away for a moment.
    waitFor(session, 10s, [](const State& state) { return state.connection.phase != Stale; });

    const Connection& connection = session.state().connection;
    if (connection.phase == Failed && connection.error)
        return *connection.error;
    if (limit && isUnderWay(connection))
        return tooSlow(connection, *limit);
    if (connection.playback) {
        err().paragraph({connection.playback->cutOff ? "warning: " : "note: ", Style::Yellow},
                        connection.playback->describe());
        return {};
    }
    if (connection.insecure)
        warn(speakerOf(session) + u"The certificate of %1 is not checked."_s.arg(connection.server));
    if (const QString warning = clockWarning(connection.clockOffset); !warning.isEmpty())
        warn(speakerOf(session) + warning);
    return {};
}

} // namespace tidewatch::plugin
