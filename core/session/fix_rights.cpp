#include "core/session/fix_rights.h"

#include "core/mirror/records/claim.h"
#include "core/session/session_threads.h"

namespace tidewatch {
namespace {

constexpr Duration replanPeriod = 5s;
constexpr qsizetype mostRemembered = 1000;

/// With a size, where the user has yet to choose one. It is never run.
ActionRequest trialRequest(ActionRequest request, const Snapshot& snapshot)
{
    if (const auto* claim = snapshot.find<Claim>(request.target); claim && request.action == Action::SetSize)
        request.size = claim->request + claim->capacity.value_or(claim->request);
    return request;
}

QList<Right> rightsToCarryOut(const ActionRequest& request, const ClusterLink::View& view)
{
    const Result<Plan> plan = draftPlan(mirrorInput(view, request, homeOfTarget(request.target, view.mirror), {}));
    return plan ? rightsFor(*plan, view.mirror) : QList<Right>();
}

} // namespace

FixRights& FixRights::of(Session& session)
{
    auto* rights = session.findChild<FixRights*>();
    return rights ? *rights : *new FixRights(session);
}

FixRights::FixRights(Session& session)
    : QObject(&session)
    , m_session(session)
{
}

QString FixRights::whyDenied(const ActionRequest& request)
{
    const QString key = QStringList{toString(request.action), request.target.kind, request.target.path()}.join(u' ');
    if (m_known.size() > mostRemembered)
        m_known.clear();
    Known& known = m_known[key];
    if (known.due.hasExpired()) {
        known.due = QDeadlineTimer::Forever;
        ask(key, trialRequest(request, m_session.state().snapshot));
    }
    return known.reason;
}

// As the session's child, this object outlives the engine's thread.
void FixRights::ask(const QString& key, const ActionRequest& request)
{
    const auto deliver = [this, key](const QList<Right>& missing) {
        QMetaObject::invokeMethod(this, [this, key, reason = describeMissing(missing)] {
            if (std::exchange(m_known[key], {reason, QDeadlineTimer(replanPeriod)}).reason != reason)
                emit changed();
        });
    };
    Engine* engine = &m_session.m_threads->engine();
    QMetaObject::invokeMethod(engine, [engine, request, deliver] {
        engine->findMissingRights(rightsToCarryOut(request, EngineLink(*engine).view()),
                                  RightsReviewer::Answers::Recent, deliver);
    });
}

} // namespace tidewatch
