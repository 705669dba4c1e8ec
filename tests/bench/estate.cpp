#include "tests/bench/estate.h"

#include "tests/fixtures/tidb.h"

namespace tidewatch::bench {
namespace {

using fixtures::jsonArray;
using fixtures::Manifest;

void furnishPod(Manifest& object, const QString& pod)
{
    static const QJsonArray environment = jsonArray(R"([
        {"name": "NAMESPACE", "valueFrom": {"fieldRef": {"apiVersion": "v1", "fieldPath": "metadata.namespace"}}},
        {"name": "CLUSTER_NAME", "value": "db"}, {"name": "HEADLESS_SERVICE_NAME", "value": "db-peer"},
        {"name": "TZ", "value": "UTC"}])");
    const QString container = pod + "spec.containers[0].";
    object.set(container + "env", environment)
        .set(container + "command", QJsonArray{"/bin/sh", "/usr/local/bin/start_script.sh"})
        .append(container + "volumeMounts", QJsonObject{{"name", "config"}, {"mountPath", "/etc/config"}})
        .append(pod + "spec.volumes", QJsonObject{{"name", "config"}, {"configMap", QJsonObject{{"name", "db"}}}})
        .merge(pod + "metadata.annotations",
               {{"prometheus.io/path", "/metrics"}, {"prometheus.io/port", "20180"}, {"prometheus.io/scrape", "true"}});
}

} // namespace

QString namespaceOfCluster(int index)
{
    return QString("team-%1").arg(index / clustersPerNamespace, 4, 10, QChar('0'));
}

QString nameOfCluster(int index)
{
    return QString("db%1").arg(index, 5, 10, QChar('0'));
}

fixtures::Estate sharedObjects()
{
    return fixtures::infrastructure() + fixtures::tidbOperator();
}

fixtures::Estate objectsOfCluster(int index, const QString& ns)
{
    fixtures::Estate estate
        = fixtures::tidbCluster({.ns = ns.isEmpty() ? namespaceOfCluster(index) : ns,
                                 .name = nameOfCluster(index),
                                 .tidb = 1,
                                 .retiredTikv = index % clustersPerLeftover == 0 ? QList{3} : QList<int>()});
    for (const Manifest& pod : estate.all("Pod"))
        furnishPod(estate.edit("Pod", pod.name()), {});
    for (const Manifest& found : estate.all("StatefulSet")) {
        Manifest& set = estate.edit("StatefulSet", found.name());
        furnishPod(set, "spec.template.");
        set.annotate(fixtures::tidbLastApplied, fixtures::compactJson(set.map("spec")));
    }
    return estate;
}

} // namespace tidewatch::bench
