#include "core/actions/gitops/deployed.h"

#include "core/actions/gitops/deployment.h"
#include "core/domain/operator.h"
#include "core/domain/sizing.h"
#include "core/mirror/records/claim.h"

#include <algorithm>

namespace tidewatch::gitops {
namespace {

using Revert = Deployment::Revert;

/// What is known of one write's target.
struct Written {
    std::optional<Deployment> deployment;
    std::optional<ObjectEdit> edit;
    bool isDeclared = false; ///< somebody wrote it down, and no controller made it
};

bool isFromTemplate(const Object& object, const Snapshot& snapshot)
{
    const auto* claim = dynamic_cast<const Claim*>(&object);
    return claim && askOperators(&Operator::sizing, snapshot, *claim);
}

/// For as long as the object has not been read whole.
QList<FieldEdit> fieldsNamedBy(const kube::Write& write)
{
    QList<FieldEdit> fields;
    for (const QJsonValue operation : write.patch.operations()) {
        if (operation["op"_L1] != "test"_L1)
            fields.append({keysOf(operation["path"_L1].toString()), QJsonValue::Null, operation["value"_L1]});
    }
    return fields;
}

bool isWrittenByArgo(const QJsonObject& object)
{
    const QJsonArray entries = object["metadata"_L1]["managedFields"_L1].toArray();
    return std::any_of(entries.begin(), entries.end(), [](const QJsonValue& entry) {
        return entry["manager"_L1] == Deployer{Deployer::Tool::ArgoCd}.fieldManager();
    });
}

std::optional<Deployment> deploymentOf(const Drift& drift, bool mayBeTrackedByLabel, bool writtenByArgo)
{
    const std::optional<Deployer> mark = deployerOf(drift.object);
    if (mark && mark->tool != Deployer::Tool::ArgoCd && mark->tool != Deployer::Tool::Helm)
        return fluxDeployment(drift, *mark);
    if (mark && mark->tool == Deployer::Tool::ArgoCd && !mark->name.isEmpty())
        return argoDeployment(drift, *mark, false);
    // Before 3.0, Argo CD's only mark is a label that anybody may have set.
    const Deployer byLabel = argoApplication(drift.object.instanceLabel());
    if (writtenByArgo || (mayBeTrackedByLabel && !byLabel.name.isEmpty())) {
        if (std::optional<Deployment> argo = argoDeployment(drift, byLabel, !writtenByArgo))
            return argo;
    }
    if (mark && mark->tool == Deployer::Tool::Helm)
        return Deployment{
            .by = *mark, .revert = Revert::Later, .reason = u"at its next upgrade or rollback"_s, .fromChart = true};
    return std::nullopt;
}

Written examine(const kube::Write& write, const Snapshot& snapshot, QList<Question>& wanted)
{
    using enum kube::Write::Verb;
    const ObjectPtr object = write.verb == Patch || write.verb == Delete ? snapshot.find(write.target) : nullptr;
    // Nobody deploys a status, a member's pod, or the volume of a claim.
    if (!object || write.ofStatus || object->resource->kind == Kind::Pod || object->resource->kind == Kind::Volume)
        return {};
    const ObjectReader reader(snapshot, object->ref(), wanted);
    const Answer<QJsonObject> whole = write.verb == Patch ? reader.itself() : Answer<QJsonObject>();
    Written written{.isDeclared = write.verb == Patch && !object->controller() && !isFromTemplate(*object, snapshot)};
    if (whole)
        written.edit = ObjectEdit::of(write, *whole);
    const Drift drift{*object, written.edit ? written.edit->fields : fieldsNamedBy(write), reader};
    written.deployment = deploymentOf(drift, written.isDeclared, whole && isWrittenByArgo(*whole));
    written.isDeclared |= written.deployment || object->resource->kind->isDatabase;
    return written;
}

/// Each of the tools corrects only what it declares, and a list is declared whole.
bool onlyAdds(const ObjectEdit& edit)
{
    const auto isIndex = [](const QString& key) { return !key.isEmpty() && key.front().isDigit(); };
    return std::ranges::all_of(edit.fields, [&](const FieldEdit& field) {
        return field.before.isUndefined() && std::ranges::none_of(field.keys, isIndex);
    });
}

QString outlookOf(const Deployment& deployment, const QString& undo)
{
    switch (deployment.revert) {
    case Revert::Certain:
    case Revert::Later: return u"It will %1 %2."_s.arg(undo, deployment.reason);
    case Revert::Never: return u"It will not %1: %2."_s.arg(undo, deployment.reason);
    case Revert::Unknown:
    case Revert::Unread: break;
    }
    return u"Whether it will %1 is not known: %2."_s.arg(undo, deployment.reason);
}

void tellOfDeployment(Plan& plan, const kube::Write& write, const Deployment& deployment)
{
    const bool deletes = write.verb == kube::Write::Verb::Delete;
    const QString who
        = u"%1 %2 is deployed by %3%4."_s.arg(write.target.kind, write.target.name, deployment.by.title(),
                                              deployment.place.isEmpty() ? QString() : ", from " + deployment.place);
    const QString story = who + u' ' + outlookOf(deployment, deletes ? u"make it again"_s : u"undo this change"_s);
    const QString advice = deletes ? u"Remove it there too."_s
        : deployment.fromChart     ? u"Make the change in the chart's values."_s
                                   : u"Commit the change there."_s;
    plan.consequences.append(deployment.revert == Revert::Never ? story : story + u' ' + advice);
    if (deletes)
        return;
    plan.deployer = deployment.by.title();
    if (deployment.revert == Revert::Certain)
        plan.certainRevert = story + u' ' + advice;
    if (!plan.harmIfUndone.isEmpty() && (deployment.revert == Revert::Certain || deployment.revert == Revert::Unread)) {
        const QString outlook = outlookOf(deployment, u"undo this change"_s);
        plan.require(consent::risk,
                     u"%1 deploys %2. %3 %4"_s.arg(plan.deployer, write.target.name, outlook, plan.harmIfUndone));
    }
}

} // namespace

QList<Question> questionsAbout(const QList<kube::Write>& writes, const Snapshot& snapshot)
{
    QList<Question> wanted;
    for (const kube::Write& write : writes)
        examine(write, snapshot, wanted);
    return wanted;
}

void addDeployers(Plan& plan, Action action, const Snapshot& snapshot)
{
    QList<Question> unused;
    for (const kube::Write& write : plan.writes()) {
        auto [deployment, edit, isDeclared] = examine(write, snapshot, unused);
        if (deployment && action == Action::RestoreFields) {
            deployment->revert = Revert::Never;
            deployment->reason
                = u"these are the values that it declares. If the edit was meant, the lasting fix is there"_s;
        } else if (deployment && edit && onlyAdds(*edit)) {
            deployment->revert = Revert::Never;
            deployment->reason
                = u"it leaves alone what it does not declare. Commit the change all the same, or it is lost when the object is made again"_s;
        }
        if (deployment)
            tellOfDeployment(plan, write, *deployment);
        else if (isDeclared && action != Action::RestoreFields)
            plan.consequences
                << u"%1 %2 shows no sign of Argo CD, Flux or Helm. If it is applied from a file, change that too."_s
                       .arg(write.target.kind, write.target.name);
        if (!edit)
            continue;
        if (!isDeclared) {
            edit->patch.clear();
            edit->whyNoPatch = u"%1 %2 is made by a controller, and is declared nowhere."_s.arg(write.target.kind,
                                                                                                write.target.name);
        }
        edit->place = deployment ? deployment->place : QString();
        edit->keepIn(plan.memo);
    }
}

} // namespace tidewatch::gitops
