#include "tests/services/cases.h"

#include <zlib.h>

namespace tidewatch::testing {
namespace {

QByteArray gzipped(QByteArray text)
{
    z_stream stream{};
    deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
    QByteArray packed(qsizetype(deflateBound(&stream, uLong(text.size()))), Qt::Uninitialized);
    stream.next_in = reinterpret_cast<Bytef*>(text.data());
    stream.avail_in = uInt(text.size());
    stream.next_out = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_out = uInt(packed.size());
    deflate(&stream, Z_FINISH);
    packed.truncate(qsizetype(stream.total_out));
    deflateEnd(&stream);
    return packed;
}

} // namespace

Estate balancedCluster(const QString& operatorVersion, const QString& ns)
{
    return fixtures::tidbCluster(
        {.ns = ns,
         .operatorVersion = operatorVersion,
         .pd = 1,
         .tikv = 1,
         .service = QJsonObject{{"type", "LoadBalancer"}, {"externalTrafficPolicy", "Local"}}});
}

Estate blockedCluster(const QString& operatorVersion, const QString& ns)
{
    Estate estate = balancedCluster(operatorVersion, ns);
    const Manifest first = fixtures::tidbServices(estate.get("TidbCluster", "db"), "tidb", "v1.5.2").last();
    estate.edit("Service", "db-tidb")
        .set("spec.loadBalancerClass", nlbClass)
        .annotate(fixtures::tidbLastApplied, fixtures::compactJson(first.map("spec")));
    return estate;
}

Estate contestedCluster()
{
    return changed(balancedCluster(), "Service", "db-tidb", [](Manifest& service) {
        managedBy(service.annotate(poolKey, "default"), "controller", {"f:metadata", "f:annotations", "f:" + poolKey});
    });
}

Estate backloggedCluster(const QString& ns)
{
    Estate estate = fixtures::infrastructure()
        + fixtures::tidbCluster(
                        {.ns = ns, .pd = 1, .service = QJsonObject{{"type", "LoadBalancer"}}, .retiredTikv = {3}});
    estate.edit("Service", "db-tidb").set("spec.loadBalancerClass", nlbClass);
    estate.edit("TidbCluster", "db")
        .set("spec.tidb.service.labels.team", "sql")
        .set("spec.tidb.replicas", 3)
        .set("spec.tidb.version", "v9.0.0")
        .set("spec.enablePVReclaim", true)
        .set("spec.tikv.requests.storage", "200Gi");
    return estate;
}

Manifest withKubectlRecord(Manifest declared)
{
    return declared.annotate(kubectlKey, fixtures::compactJson(declared.json()));
}

Manifest declaredDns(const QString& ns)
{
    return Manifest("v1", "Service", ns, "dns")
        .label("team", "net")
        .set("spec.selector.app", "dns")
        .set("spec.ports", fixtures::jsonArray(R"([{"name": "tcp", "port": 53},
            {"name": "udp", "port": 53, "protocol": "UDP", "targetPort": 5353}])"));
}

Manifest& managedBy(Manifest& service, const QString& manager, const QStringList& path)
{
    QJsonObject fields;
    for (auto key = path.rbegin(); key != path.rend(); ++key)
        fields = QJsonObject{{*key, fields}};
    return service.append("metadata.managedFields",
                          QJsonObject{{"manager", manager}, {"time", fixtures::ago(1min)}, {"fieldsV1", fields}});
}

Manifest helmSecret(const QString& ns, int revision, const QString& status, const QString& manifest)
{
    const Manifest release(QJsonObject{{"name", "shop"}, {"version", revision}, {"manifest", manifest}});
    return Manifest("v1", "Secret", ns, u"sh.helm.release.v1.shop.v%1"_s.arg(revision))
        .set("type", "helm.sh/release.v1")
        .set("metadata.labels",
             QJsonObject{
                 {"owner", "helm"}, {"name", "shop"}, {"status", status}, {"version", QString::number(revision)}})
        .set("data.release", QString::fromLatin1(gzipped(release.bytes()).toBase64().toBase64()));
}

QString helmManifest(int targetPort)
{
    return uR"(---
# Source: shop/templates/secret.yaml
apiVersion: v1
kind: Secret
metadata: {name: web}
stringData: {password: Service-hunter2}
---
# Source: shop/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: web
  annotations:
spec:
  selector: {app: web}
  ports:
    - name: http
      port: 80
      targetPort: %1
      nodePort: null
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
)"_s.arg(targetPort);
}

Manifest helmService(const QString& ns, int targetPort)
{
    return fixtures::asServed(
        Manifest("v1", "Service", ns, "web")
            .label("app.kubernetes.io/managed-by", "Helm")
            .annotate("meta.helm.sh/release-name", "shop")
            .annotate("meta.helm.sh/release-namespace", ns)
            .set("spec.selector.app", "web")
            .append("spec.ports", QJsonObject{{"name", "http"}, {"port", 80}, {"targetPort", targetPort}}));
}

Estate changed(Estate estate, const QString& kind, const QString& name, const std::function<void(Manifest&)>& change)
{
    change(estate.edit(kind, name));
    return estate;
}

Snapshot snapshotFrom(const Estate& estate)
{
    QList<QJsonObject> objects;
    for (const Manifest& object : estate)
        objects << object.json();
    return snapshotOf(objects);
}

Time fixtureTime()
{
    return Time(Duration(fixtures::now().toMSecsSinceEpoch()));
}

QStringList serviceVerdicts(const Snapshot& snapshot, const RuleSettings& settings)
{
    QStringList verdicts;
    for (const Finding& finding : allFindings(analyzeAndAge(snapshot, fixtureTime(), settings))) {
        QStringList words{finding.object.name, toString(finding.verdict)};
        for (const FieldAtFault& field : finding.fields)
            words << field.path;
        if (finding.rule == Rule::ServiceBlocked || finding.rule == Rule::ServiceDrift)
            verdicts << words.join(u' ');
    }
    return verdicts;
}

Finding onlyFinding(Rule rule, const Snapshot& snapshot, const RuleSettings& settings)
{
    const QList<Finding> findings = findingsOf(rule, snapshot, fixtureTime(), settings);
    if (findings.size() != 1)
        throw std::runtime_error(std::to_string(findings.size()) + " findings, where one was expected");
    return findings.first();
}

services::ServiceDiff diffOf(const Snapshot& snapshot, const QString& name, const RuleSettings& settings)
{
    for (const auto& report : analyze(snapshot, fixtureTime(), settings)) {
        for (const auto& diff : report->detailsOf<services::ServiceDiff>()) {
            if (diff->service.name == name)
                return *services::withFields(diff, snapshot, settings);
        }
    }
    throw std::runtime_error("no diff of Service " + name.toStdString());
}

Snapshot answered(Snapshot snapshot, const QString& key, const Result<kube::Response>& reply,
                  const RuleSettings& settings)
{
    const PartReports reports = analyze(snapshot, fixtureTime(), settings);
    for (const Question& question : reports["shop"]->questions) {
        if (question.key.source->name == key) {
            snapshot.setAnswer("shop", question.key.name(), question.key.version,
                               question.answerFrom(reply, fixtureTime()));
            return snapshot;
        }
    }
    throw std::runtime_error("no question " + key.toStdString());
}

} // namespace tidewatch::testing
