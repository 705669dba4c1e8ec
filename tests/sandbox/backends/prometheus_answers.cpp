#include "tests/sandbox/backends/answers.h"
#include "tests/sandbox/stand_ins/objects.h"

#include <QRegularExpression>
#include <QUrlQuery>

#include <QTimeZone>
#include <algorithm>

namespace tidewatch::sandbox {
namespace {

constexpr int mostPointsOfASeries = 11000;

struct Series {
    QJsonObject labels;
    QString figure; ///< `capacity`, `available` or `used`
    Disk disk;

    qint64 at(const QDateTime& time) const
    {
        if (figure == "used")
            return disk.usedAt(time);
        return disk.capacityAt(time) - (figure == "available" ? disk.usedAt(time) : 0);
    }
};

void addSeriesOf(QList<Series>& series, const Manifest& pod, const Manifest& claim, const Disk& disk, bool ofKubelets)
{
    const bool holdsStore
        = pod.labelValue("app.kubernetes.io/component") == "tikv" && claim.name() == claimNamesOf(pod).first();
    for (const QString figure : {"available", "capacity", "used"}) {
        if (holdsStore) {
            series.append({{{"__name__", "tikv_store_size_bytes"},
                            {"kubernetes_namespace", pod.ns()},
                            {"cluster", pod.labelValue("app.kubernetes.io/instance")},
                            {"component", "tikv"},
                            {"instance", pod.name()},
                            {"type", figure}},
                           figure,
                           disk});
        }
        if (ofKubelets && disk.use.isReported) {
            series.append({{{"__name__", "kubelet_volume_stats_" + figure + "_bytes"},
                            {"namespace", claim.ns()},
                            {"persistentvolumeclaim", claim.name()},
                            {"node", pod.text("spec.nodeName")}},
                           figure,
                           disk});
        }
    }
}

// A TidbMonitor scrapes no kubelet.
QList<Series> seriesKnownTo(Backends& backends, const Manifest& server)
{
    const bool isTidbMonitor = server.labelValue("app.kubernetes.io/component") == "monitor";
    const QString ns = isTidbMonitor ? server.ns() : QString();
    QHash<QString, Manifest> claims;
    for (const Manifest& claim : backends.api().list("PersistentVolumeClaim", ns))
        claims.insert(claim.ns() + '/' + claim.name(), claim);
    QList<Series> series;
    for (const Manifest& pod : backends.api().list("Pod", ns)) {
        for (const Manifest& volume : mountedVolumesOf(pod)) {
            const Manifest claim = claims.value(pod.ns() + '/' + volume.text("persistentVolumeClaim.claimName"));
            if (hasFileSystem(claim) && pod.text("status.phase") == "Running")
                addSeriesOf(series, pod, claim, backends.diskOf(claim), !isTidbMonitor);
        }
    }
    return series;
}

bool isSelected(const QJsonObject& labels, const QString& selector)
{
    static const QRegularExpression matcher(R"re((\w+)\s*(=~|!~|!=|=)\s*"([^"]*)")re");
    const QString name = selector.section('{', 0, 0).trimmed();
    bool selected = name.isEmpty() || labels["__name__"] == name;
    for (QRegularExpressionMatchIterator next = matcher.globalMatch(selector); selected && next.hasNext();) {
        const QRegularExpressionMatch parts = next.next();
        const QString value = labels[parts.captured(1)].toString();
        const bool matches = parts.captured(2).endsWith('~')
            ? QRegularExpression(QRegularExpression::anchoredPattern(parts.captured(3))).match(value).hasMatch()
            : value == parts.captured(3);
        selected = matches != parts.captured(2).startsWith('!');
    }
    return selected;
}

HttpAnswer badData(const QString& error)
{
    return {400, Manifest(QJsonObject{{"status", "error"}, {"errorType", "bad_data"}, {"error", error}}).bytes()};
}

QJsonArray pointsOf(const Series& series, qint64 start, qint64 end, qint64 step)
{
    const qint64 first = series.disk.setAt.toSecsSinceEpoch() - series.disk.use.history.count();
    const qint64 last = std::min(end, QDateTime::currentSecsSinceEpoch());
    QJsonArray points;
    for (qint64 time = start; time <= last; time += step) {
        if (time >= first)
            points.append(
                QJsonArray{time, QString::number(series.at(QDateTime::fromSecsSinceEpoch(time, QTimeZone::utc())))});
    }
    return points;
}

} // namespace

// Of PromQL it knows one plain selector, and it takes times and steps in seconds only.
HttpAnswer answerAsPrometheus(Backends& backends, const Manifest& server, const QUrl& url)
{
    if (url.path() != "/api/v1/query_range")
        return noSuchPage();
    const QUrlQuery query(url.query(QUrl::FullyEncoded).replace('+', ' '));
    const auto seconds = [&](const char* name) { return qint64(query.queryItemValue(name).toDouble()); };
    const QString selector = query.queryItemValue("query", QUrl::FullyDecoded);
    static const QRegularExpression plain(R"(^\w*(\{[^}]*\})?$)");
    if (selector.isEmpty() || !plain.match(selector).hasMatch())
        return badData("1:1: parse error: this is no plain selector");
    if (seconds("start") <= 0 || seconds("end") < seconds("start") || seconds("step") <= 0)
        return badData("invalid parameter \"start\", \"end\" or \"step\"");
    if ((seconds("end") - seconds("start")) / seconds("step") > mostPointsOfASeries) {
        return badData("exceeded maximum resolution of 11,000 points per timeseries. Try decreasing the query "
                       "resolution (?step=XX)");
    }
    QJsonArray result;
    for (const Series& series : seriesKnownTo(backends, server)) {
        if (!isSelected(series.labels, selector))
            continue;
        if (const QJsonArray points = pointsOf(series, seconds("start"), seconds("end"), seconds("step"));
            !points.isEmpty())
            result.append(QJsonObject{{"metric", series.labels}, {"values", points}});
    }
    return {200,
            Manifest().set("status", "success").set("data.resultType", "matrix").set("data.result", result).bytes()};
}

} // namespace tidewatch::sandbox
