#include "core/operators/common/operator_deployment.h"

#include "core/base/lists.h"
#include "core/mirror/records/workload.h"

#include <QJsonArray>
#include <QRegularExpression>

namespace tidewatch {
namespace {

/// The only arguments of TiDB Operator that a rule reads.
QJsonValue excerptOfArguments(std::string_view member, const JsonView& arguments, const QString&)
{
    static const QRegularExpression scope(
        uR"(\A--?(cluster-scoped|selector|auto-failover|\w+-failover-period|detect-node-failure)=[-\w./=!,() ]*\z)"_s);
    if (member != "command" && member != "args")
        return {};
    QStringList flags = arguments.texts().filter(scope);
    if (enablesVolumeReplacing(arguments.texts()))
        flags.append(u"-features=VolumeReplacing=true"_s);
    return QJsonArray::fromStringList(flags);
}

} // namespace

Resource OperatorDeployment::resourceOfAll()
{
    return {.kind = kind,
            .group = u"apps"_s,
            .plural = u"deployments"_s,
            .apiKind = u"Deployment"_s,
            .versions = {u"v1"_s},
            .scope = Resource::Scope::AnyNamespace,
            .need = Resource::Need::Optional,
            .labelSelector = u"app.kubernetes.io/component in (controller-manager,tidb-operator,apps)"_s};
}

KindInfo OperatorDeployment::describe()
{
    // It has its history as a workload.
    return {
        .recorded = Workload::kind->recorded, .excerpt = excerptOfArguments, .hasHistory = false, .concernsAll = true};
}

std::shared_ptr<Object> OperatorDeployment::decode(const JsonView& json)
{
    auto deployment = std::make_shared<OperatorDeployment>();
    for (const JsonView& container : json["spec"]["template"]["spec"]["containers"].items()) {
        if (container["name"].utf8() == "tidb-operator") {
            deployment->image = container["image"].text();
            deployment->arguments = container["command"].texts() + container["args"].texts();
        }
    }
    deployment->readyReplicas = json["status"]["readyReplicas"].count();
    return deployment;
}

QList<const OperatorDeployment*> deploymentsLabelled(const Snapshot& snapshot, const QString& key, const QString& value)
{
    return allWhere(snapshot.all<OperatorDeployment>(),
                    [&](const OperatorDeployment* deployment) { return deployment->labels.value(key) == value; });
}

// The list may follow its flag as a word of its own, or be part of a shell's script, so only the entry is looked for.
bool enablesVolumeReplacing(const QStringList& arguments)
{
    static const QRegularExpression entry(uR"(\bVolumeReplacing\s*=\s*(\w+))"_s);
    static const QStringList on{u"true"_s, u"True"_s, u"TRUE"_s, u"t"_s, u"T"_s, u"1"_s};
    const QString commandLine = arguments.join(u' ');
    bool enabled = false;
    for (const QRegularExpressionMatch& match : entry.globalMatch(commandLine))
        enabled = on.contains(match.captured(1));
    return enabled;
}

} // namespace tidewatch
