#include "core/actions/database_lease.h"

#include "core/actions/journal_writer.h"
#include "core/actions/planning.h"
#include "core/actions/take_back.h"
#include "core/kube/lease.h"

#include <QDateTime>
#include <QSysInfo>
#include <QUuid>

#include <algorithm>

namespace tidewatch {
namespace {

constexpr std::chrono::seconds leaseDuration = 20s;
constexpr Duration leaseRenewalPeriod = 3s;
// However long ago the clocks say that it expired: a live holder renews twice in this time.
constexpr Duration shortestLeaseSilence = 7s;
constexpr Duration leasePollPeriod = 500ms;
constexpr int mostLeaseTries = 5;

// The server takes exactly six decimals.
QString microTime(Time time)
{
    return QDateTime::fromMSecsSinceEpoch(time.time_since_epoch().count())
        .toUTC()
        .toString(u"yyyy-MM-dd'T'HH:mm:ss.zzz'000Z'");
}

ObjectRef leaseRef(const Plan::Lease& lease)
{
    return {.kind = kube::leaseResource().kind,
            .ns = lease.ns,
            .name = kube::leaseName(lease.database),
            .group = kube::leaseResource().group};
}

} // namespace

DatabaseLease::DatabaseLease(ClusterLink& link, FixControl& control, Plan::Lease lease)
    : m_link(link)
    , m_control(control)
    , m_lease(std::move(lease))
    , m_ref(leaseRef(m_lease))
    , m_holder(u"%1@%2_%3"_s.arg(qEnvironmentVariable("USER", u"someone"_s), QSysInfo::machineHostName(),
                                 QUuid::createUuid().toString(QUuid::Id128).first(8)))
{
}

DatabaseLease::~DatabaseLease()
{
    stopRenewing();
}

QList<Right> DatabaseLease::rightsFor(const Plan::Lease& lease)
{
    const Right create{.verb = u"create"_s,
                       .group = kube::leaseResource().group,
                       .resource = kube::leaseResource().plural,
                       .ns = lease.ns};
    QList<Right> rights{create};
    for (const QString& verb : {u"get"_s, u"patch"_s, u"delete"_s}) {
        rights.append(create);
        rights.last().verb = verb;
        rights.last().name = leaseRef(lease).name;
    }
    return rights;
}

Step DatabaseLease::step() const
{
    const auto stamp = [holder = m_holder](kube::Write& write, Time now) {
        write.object["spec"] = QJsonObject{{"holderIdentity", holder},
                                           {"leaseDurationSeconds", qint64(leaseDuration.count())},
                                           {"acquireTime", microTime(now)},
                                           {"renewTime", microTime(now)}};
    };
    return {.title = u"Take Lease %1, so that no other fix restarts a member of %2 meanwhile"_s.arg(m_ref.name,
                                                                                                    m_lease.database),
            .write = {.verb = kube::Write::Verb::Create, .target = m_ref},
            .stamp = stamp,
            .cleanup = Step::Cleanup{.title = u"Remove Lease %1"_s.arg(m_ref.name),
                                     .write = {.verb = kube::Write::Verb::Delete, .target = m_ref}}};
}

Result<QString> DatabaseLease::dryRun()
{
    const Result<kube::Response> response
        = m_link.dryRun(stampedWrite(step(), m_link.view().now), [this] { return m_control.isCancelled(); });
    if (response)
        return response->warnings.join(u'\n');
    if (!response.failedWith(Error::Kind::Conflict))
        return response.error();
    const Result<std::optional<Found>> watched = watch(shortestLeaseSilence, {});
    if (!watched)
        return watched.error();
    const std::optional<Found>& other = *watched;
    return other ? u"%1 no longer renews this Lease. It is replaced once it has expired."_s.arg(other->holder)
                 : QString();
}

Result<> DatabaseLease::take(JournalWriter& journal, const std::function<void(const QString&)>& waiting)
{
    const Result<QString> uid = create(journal, waiting);
    if (!uid) {
        journal.record(0, JournalStep::State::Rejected, uid.error().detail);
        return uid.error();
    }
    m_ref.uid = *uid;
    m_renewer = std::thread([this] {
        for (m_renewing.sleep(leaseRenewalPeriod); !m_renewing.isCancelled() && !m_lost;
             m_renewing.sleep(leaseRenewalPeriod))
            std::ignore = renew();
    });
    journal.record(0, JournalStep::State::Observed, u"Held as "_s + m_holder);
    return {};
}

Result<QString> DatabaseLease::create(JournalWriter& journal, const std::function<void(const QString&)>& waiting)
{
    using enum Error::Kind;
    for (int tries = 1;; ++tries) {
        const Result<kube::Response> response = send(journal, stampedWrite(step(), m_link.view().now));
        JsonParser parser;
        if (const Result<JsonView> created = response ? parser.parse(response->body) : response.error())
            return (*created)["metadata"]["uid"].text();
        const Error failure = response ? refusal(u"The server did not return the Lease."_s) : response.error();
        if (tries == mostLeaseTries || !QList{Conflict, OutcomeUnknown, Throttled}.contains(failure.kind))
            return failure;

        const Result<std::optional<Found>> watched = watch(leaseDuration, waiting);
        if (!watched)
            return watched.error();
        const std::optional<Found>& found = *watched;
        if (!found) {
            m_control.sleep(leasePollPeriod);
            continue;
        }
        if (found->holder == m_holder)
            return found->uid; // only the answer was lost
        kube::Write removal{
            .verb = kube::Write::Verb::Delete, .target = m_ref, .resourceVersion = found->resourceVersion};
        removal.target.uid = found->uid;
        Result<kube::Response> removed = m_link.dryRun(removal, [this] { return m_control.isCancelled(); });
        if (removed)
            removed = send(journal, removal);
        if (!removed && !QList{Conflict, NotFound, OutcomeUnknown, Throttled}.contains(removed.error().kind))
            return removed.error();
    }
}

Result<kube::Response> DatabaseLease::send(JournalWriter& journal, const kube::Write& write)
{
    if (m_control.isCancelled())
        return cancellation();
    const Result<kube::Request> request = kube::toRequest(write, kube::leaseResource(), kube::RunMode::Real);
    if (!request)
        return request.error();
    if (const Result<> recorded = journal.intend(0, *request); !recorded)
        return recorded.error();
    return m_link.write(write, QDeadlineTimer::Forever);
}

Result<std::optional<DatabaseLease::Found>> DatabaseLease::read()
{
    const Result<QString> path = kube::objectPath(kube::leaseResource(), m_ref.ns, m_ref.name);
    if (!path)
        return path.error();
    const Result<kube::Response> response = m_link.get({.path = *path, .doing = "reading Lease " + m_ref.path()},
                                                       [this] { return m_control.isCancelled(); });
    if (response.failedWith(Error::Kind::NotFound))
        return std::optional<Found>();
    JsonParser parser;
    const Result<JsonView> lease = response ? parser.parse(response->body) : response.error();
    if (!lease)
        return lease.error();

    const JsonView spec = (*lease)["spec"];
    const Time now = m_link.view().now;
    const Duration duration = std::chrono::seconds(spec["leaseDurationSeconds"].integer());
    return std::optional(Found{.uid = (*lease)["metadata"]["uid"].text(),
                               .resourceVersion = (*lease)["metadata"]["resourceVersion"].text(),
                               .holder = spec["holderIdentity"].text(),
                               .remaining = std::min<Duration>(duration, kube::heldUntil(*lease).value_or(now) - now)});
}

Result<std::optional<DatabaseLease::Found>> DatabaseLease::watch(Duration patience,
                                                                 const std::function<void(const QString&)>& waiting)
{
    QDeadlineTimer end = QDeadlineTimer::Forever;
    while (true) {
        const bool isLastLook = end.hasExpired();
        Result<std::optional<Found>> result = read();
        const std::optional<Found> found = result ? *result : std::nullopt;
        if (!found || found->holder == m_holder)
            return result;
        if (!m_other || m_other->uid != found->uid) {
            m_other = found;
            m_otherExpiry.setRemainingTime(std::max(found->remaining, shortestLeaseSilence));
            end = QDeadlineTimer::Forever;
        } else if (m_other->resourceVersion != found->resourceVersion) {
            return heldBy(found->holder);
        } else if (isLastLook) {
            return result;
        }
        if (found->remaining > leaseDuration)
            return heldBy(found->holder);
        if (end.isForever())
            end = std::min(m_otherExpiry, QDeadlineTimer(patience));
        if (waiting)
            waiting(u"Waiting for the Lease of %1 to be given up or to expire"_s.arg(found->holder));
        m_control.sleep(leasePollPeriod);
        if (m_control.isCancelled())
            return cancellation();
    }
}

Error DatabaseLease::heldBy(const QString& holder) const
{
    return refusal(
        u"Another fix is restarting a member of %1: %2 holds Lease %3."_s.arg(m_lease.database, holder, m_ref.path()),
        u"Try again when it has ended. Accepting the risk does not override this."_s);
}

Result<kube::Response> DatabaseLease::renew()
{
    kube::Patch patch;
    patch.test(u"/spec/holderIdentity"_s, m_holder).add(u"/spec/renewTime"_s, microTime(m_link.view().now));
    Result<kube::Response> response = m_link.write({.target = m_ref, .patch = patch}, QDeadlineTimer::Forever);
    if (response.failedWith(Error::Kind::NotFound) || response.failedWith(Error::Kind::Invalid))
        m_lost = true;
    return response;
}

Result<> DatabaseLease::verify()
{
    using enum Error::Kind;
    for (int tries = 1;; ++tries) {
        const Result<kube::Response> response = renew();
        if (const std::optional<Error> lost = loss())
            return *lost;
        if (response)
            return {};
        if (tries == mostLeaseTries || m_control.isCancelled()
            || !QList{Network, OutcomeUnknown, Throttled}.contains(response.error().kind))
            return response.error();
        m_control.sleep(leasePollPeriod);
    }
}

std::optional<Error> DatabaseLease::loss() const
{
    if (!m_lost)
        return std::nullopt;
    return refusal(u"Lease %1 was removed or taken over, so another fix may be restarting a member of %2."_s.arg(
        m_ref.path(), m_lease.database));
}

void DatabaseLease::stopRenewing()
{
    m_renewing.cancel();
    if (m_renewer.joinable())
        m_renewer.join();
}

Result<> DatabaseLease::release(JournalWriter& journal)
{
    stopRenewing();
    const std::optional<Step::Cleanup> removal = step().cleanup;
    if (m_ref.uid.isEmpty() || m_lost || !removal)
        return {};
    const Result<TakenBack> removed = takeBack(m_link, journal, *removal);
    if (removed)
        return {};
    return Error{.kind = removed.error().kind,
                 .doing = u"Lease %1 is left, and expires by itself within %2"_s.arg(m_ref.path(),
                                                                                     describeDuration(leaseDuration)),
                 .detail = removed.error().detail};
}

} // namespace tidewatch
