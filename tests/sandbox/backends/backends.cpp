#include "tests/sandbox/backends/backends.h"

#include "tests/fixtures/kubernetes.h"
#include "tests/sandbox/backends/answers.h"
#include "tests/sandbox/real/loopback_client.h"
#include "tests/sandbox/stand_ins/conventions.h"
#include "tests/sandbox/stand_ins/objects.h"

#include <algorithm>
#include <utility>

namespace tidewatch::sandbox {
namespace {

constexpr double defaultShareUsed = 0.3;

QString nameOfBackend(Backend backend)
{
    return QStringList{"kubelet", "pd", "prometheus"}.at(int(backend));
}

std::optional<Backends::Route> routeToKubelet(const Api& api, const QString& host)
{
    for (const Manifest& node : api.list("Node")) {
        if (node.text("status.addresses[0].address") == host)
            return Backends::Route{Backend::Kubelet, node.name(), node};
    }
    return {};
}

std::optional<Backends::Route> routeToPod(const Api& api, Backend backend, const QString& host)
{
    const Manifest pod = itemsOf(api.send("GET", "/api/v1/pods?fieldSelector=status.podIP=" + host).orThrow()).value(0);
    if (!pod.has("status.containerStatuses[0].state.running"))
        return {};
    return Backends::Route{backend, pod.ns(), pod};
}

bool isOnLostNode(const Api& api, const Backends::Route& route)
{
    return isLost(route.backend == Backend::Kubelet ? route.object
                                                    : api.get("Node", {}, route.object.text("spec.nodeName")));
}

} // namespace

qint64 Disk::capacityAt(const QDateTime& time) const
{
    const auto later = capacities.upperBound(time);
    return use.capacityBytes > 0 ? use.capacityBytes : *(later == capacities.begin() ? later : std::prev(later));
}

qint64 Disk::usedAt(const QDateTime& time) const
{
    constexpr qint64 day = 24 * 3600LL;
    constexpr qint64 tooth = 6 * 3600LL;
    const qint64 age = time.secsTo(setAt);
    qint64 used = use.usedBytes - qint64(double(use.growthPerDay) * double(age) / day);
    if (age > 0 && use.usedAgo)
        used = use.usedAgo(std::chrono::seconds(age));
    else if (age > 0)
        used += use.sawTooth * ((tooth - age % tooth) % tooth) / tooth;
    return std::clamp<qint64>(used, 0, capacityAt(time));
}

bool hasFileSystem(const Manifest& claim)
{
    return claim.text("status.phase") == "Bound" && claim.text("spec.volumeMode") != "Block";
}

Backends::Backends(Api api)
    : m_api(std::move(api))
{
}

void Backends::setLog(const QString& ns, const QString& pod, const ContainerLog& log)
{
    const std::lock_guard lock(m_mutex);
    m_logs.insert(ns + '/' + pod + '/' + log.container, log);
}

void Backends::setUse(const QString& ns, const QString& claim, const VolumeUse& use)
{
    // The capacity that it has now becomes that of its past.
    if (const Manifest existing = m_api.get("PersistentVolumeClaim", ns, claim); hasFileSystem(existing))
        diskOf(existing);
    const std::lock_guard lock(m_mutex);
    Disk& disk = m_disks[ns + '/' + claim];
    disk.use = use;
    disk.setAt = QDateTime::currentDateTimeUtc();
}

void Backends::editPd(const QString& ns, const std::function<void(PdState&)>& edit)
{
    const std::lock_guard lock(m_mutex);
    m_pdEdits.insert(ns, edit);
}

void Backends::misbehave(Backend backend, Misbehaviour how, const QString& where)
{
    const std::lock_guard lock(m_mutex);
    m_misbehaviours[backend].insert(where, how);
}

void Backends::answerWith(Backend backend, const QString& path, const HttpAnswer& answer)
{
    const std::lock_guard lock(m_mutex);
    m_fixedAnswers[backend].insert(path, answer);
}

void Backends::reset()
{
    const std::lock_guard lock(m_mutex);
    m_misbehaviours.clear();
    m_fixedAnswers.clear();
    m_requests.clear();
}

QStringList Backends::requests() const
{
    const std::lock_guard lock(m_mutex);
    return m_requests;
}

void Backends::relayToPd()
{
    const std::lock_guard lock(m_mutex);
    m_relaysToPd = true;
}

std::optional<Backends::Route> Backends::routeTo(const QString& address) const
{
    const QString host = address.section(':', 0, -2);
    const int port = address.section(':', -1).toInt();
    std::optional<Route> route;
    if (port == fixtures::kubeletPort)
        route = routeToKubelet(m_api, host);
    else if (port == pdClientPort || port == prometheusPort)
        route = routeToPod(m_api, port == pdClientPort ? Backend::Pd : Backend::Prometheus, host);
    if (!route)
        return {};
    const Misbehaviour byItself = isOnLostNode(m_api, *route) ? Misbehaviour::Hang : Misbehaviour::None;
    const std::lock_guard lock(m_mutex);
    const QMap<QString, Misbehaviour> told = m_misbehaviours.value(route->backend);
    route->misbehaviour = told.value(route->where, told.value({}, byItself));
    return route->misbehaviour == Misbehaviour::Refuse ? std::nullopt : route;
}

HttpAnswer Backends::answer(const Route& route, const QByteArray& verb, const QUrl& url)
{
    std::unique_lock lock(m_mutex);
    m_requests.append(QStringList{verb, nameOfBackend(route.backend), route.where, url.toString()}.join(' '));
    const QMap<QString, HttpAnswer> fixed = m_fixedAnswers.value(route.backend);
    lock.unlock();

    if (route.misbehaviour == Misbehaviour::Hang)
        return {};
    if (route.misbehaviour == Misbehaviour::Unauthorized)
        return {401, "Unauthorized\n"};
    for (auto answer = fixed.begin(); answer != fixed.end(); ++answer) {
        if (url.toString().contains(answer.key()))
            return *answer;
    }
    if (verb != "GET")
        return {405, "Method Not Allowed\n"};
    if (route.backend == Backend::Pd)
        return answerFromPd(route.object, url);
    return (route.backend == Backend::Kubelet ? answerAsKubelet : answerAsPrometheus)(*this, route.object, url);
}

HttpAnswer Backends::answerFromPd(const Manifest& pod, const QUrl& url)
{
    std::unique_lock lock(m_mutex);
    const bool relays = m_relaysToPd && pod.has("spec.subdomain");
    const std::function<void(PdState&)> edit = m_pdEdits.value(pod.ns());
    lock.unlock();
    if (relays) {
        const QString host = pod.name() + '.' + pod.text("spec.subdomain") + '.' + pod.ns();
        return sendToLoopback("GET",
                              QString("http://%1:%2").arg(host).arg(pdClientPort) + url.toString(QUrl::FullyEncoded));
    }
    PdState state = stateOfPd(*this, pod);
    if (edit)
        edit(state);
    return answerAsPd(state, url);
}

std::optional<ContainerLog> Backends::logOf(const Manifest& pod, const QString& container) const
{
    const std::lock_guard lock(m_mutex);
    for (const QString& name : {container, QString()}) {
        if (const auto log = m_logs.find(pod.ns() + '/' + pod.name() + '/' + name); log != m_logs.end())
            return *log;
    }
    return {};
}

Disk Backends::diskOf(const Manifest& claim)
{
    const QDateTime now = QDateTime::currentDateTimeUtc();
    const auto capacity = qint64(bytesIn(claim.at("status.capacity.storage")));
    const std::lock_guard lock(m_mutex);
    Disk& disk = m_disks[claim.ns() + '/' + claim.name()];
    if (!disk.setAt.isValid()) {
        disk.use.usedBytes = qint64(double(capacity) * defaultShareUsed);
        disk.setAt = now;
    }
    // A query's last point can lie a moment before the request that shows the new size.
    if (disk.capacities.isEmpty() || disk.capacities.last() != capacity)
        disk.capacities.insert(now.addSecs(-2), capacity);
    return disk;
}

} // namespace tidewatch::sandbox
