#include "core/session/fix_rights.h"

#include "core/base/futures.h"
#include "core/mirror/records/claim.h"
#include "core/session/engine_link.h"
#include "core/session/session.h"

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
        const ActionRequest trial = trialRequest(request, m_session.state().snapshot);
        whenDone(m_session.m_link->missingRightsSoon(trial), this, [this, key](const Result<QList<Right>>& missing) {
            const QString reason = missing ? describeMissing(*missing) : QString();
            if (std::exchange(m_known[key], {reason, QDeadlineTimer(replanPeriod)}).reason != reason)
                emit changed();
        });
    }
    return known.reason;
}

} // namespace tidewatch
