#include "tests/sandbox/backends/answers.h"
#include "tests/sandbox/stand_ins/objects.h"

#include <QUrlQuery>

#include <algorithm>

namespace tidewatch::sandbox {
namespace {

constexpr qint64 bytesPerInode = 16384;

QByteArray cutAsAsked(const QByteArray& log, const QUrlQuery& query)
{
    QList<QByteArray> lines = log.split('\n');
    if (lines.last().isEmpty())
        lines.removeLast();
    if (query.hasQueryItem("tailLines"))
        lines = lines.last(std::min<qsizetype>(lines.size(), query.queryItemValue("tailLines").toInt()));
    const QByteArray stamp = query.queryItemValue("timestamps") == "true"
        ? QDateTime::currentDateTimeUtc().toString(Qt::ISODateWithMs).toLatin1() + ' '
        : QByteArray();
    QByteArray text;
    for (const QByteArray& line : std::as_const(lines))
        text += stamp + line + '\n';
    return query.hasQueryItem("limitBytes") ? text.left(query.queryItemValue("limitBytes").toLongLong()) : text;
}

Manifest containerStatusOf(const Manifest& pod, const QString& container)
{
    for (const Manifest& status : pod.items("status.containerStatuses") + pod.items("status.initContainerStatuses")) {
        if (status.text("name") == container)
            return status;
    }
    return {};
}

// `/containerLogs/NAMESPACE/POD/CONTAINER`. While a container waits to start again, its last log is the current one.
HttpAnswer answerWithLog(Backends& backends, const QStringList& path, const QUrlQuery& query)
{
    const Manifest pod = backends.api().get("Pod", path.value(2), path.value(3));
    const QString container = path.value(4);
    const Manifest status = containerStatusOf(pod, container);
    const QString subject = QString(R"(container "%1" in pod "%2")").arg(container, path.value(3));
    const ContainerLog log = backends.logOf(pod, container).value_or(ContainerLog{"starting\nready\n", "starting\n"});
    const bool wantsPrevious = query.queryItemValue("previous") == "true";
    if (status.isEmpty())
        return {400, (subject + " is not available").toUtf8()};
    if (!wantsPrevious && !status.has("state.waiting"))
        return {200, cutAsAsked(log.current, query)};
    if (status.has("lastState.terminated"))
        return {200, cutAsAsked(log.previous, query)};
    if (wantsPrevious)
        return {400, ("previous terminated " + subject + " not found").toUtf8()};
    const QString reason
        = status.text("state.waiting.reason").replace("ImagePullBackOff", "trying and failing to pull image");
    return {400, (subject + " is waiting to start: " + reason).toUtf8()};
}

QJsonObject volumeStatistics(const QString& name, const Manifest& claim, const Disk& disk)
{
    const QDateTime now = QDateTime::currentDateTimeUtc();
    const qint64 inodes = disk.capacityAt(now) / bytesPerInode;
    const auto inodesUsed = qint64(double(inodes) * disk.use.inodesUsed);
    return {{"name", name},
            {"time", timestamp()},
            {"pvcRef", QJsonObject{{"name", claim.name()}, {"namespace", claim.ns()}}},
            {"capacityBytes", disk.capacityAt(now)},
            {"usedBytes", disk.usedAt(now)},
            {"availableBytes", disk.capacityAt(now) - disk.usedAt(now)},
            {"inodes", inodes},
            {"inodesUsed", inodesUsed},
            {"inodesFree", inodes - inodesUsed}};
}

HttpAnswer answerWithSummary(Backends& backends, const Manifest& node)
{
    QHash<QString, Manifest> claims;
    for (const Manifest& claim : backends.api().list("PersistentVolumeClaim"))
        claims.insert(claim.ns() + '/' + claim.name(), claim);
    QJsonArray pods;
    const QString running = "/api/v1/pods?fieldSelector=status.phase=Running,spec.nodeName=" + node.name();
    for (const Manifest& pod : itemsOf(backends.api().send("GET", running).orThrow())) {
        Manifest entry;
        entry.set("podRef", QJsonObject{{"name", pod.name()}, {"namespace", pod.ns()}, {"uid", pod.uid()}});
        for (const Manifest& volume : mountedVolumesOf(pod)) {
            const Manifest claim = claims.value(pod.ns() + '/' + volume.text("persistentVolumeClaim.claimName"));
            if (!hasFileSystem(claim))
                continue;
            if (const Disk disk = backends.diskOf(claim); disk.use.isReported)
                entry.append("volume", volumeStatistics(volume.text("name"), claim, disk));
        }
        pods.append(entry.json());
    }
    return {200, Manifest().set("node.nodeName", node.name()).set("pods", pods).bytes()};
}

} // namespace

HttpAnswer answerAsKubelet(Backends& backends, const Manifest& node, const QUrl& url)
{
    if (url.path().startsWith("/containerLogs/"))
        return answerWithLog(backends, url.path().split('/'), QUrlQuery(url));
    return url.path() == "/stats/summary" ? answerWithSummary(backends, node) : noSuchPage();
}

} // namespace tidewatch::sandbox
