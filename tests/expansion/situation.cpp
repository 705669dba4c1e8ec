#include "tests/expansion/situation.h"
#include "core/actions/planning.h"

namespace tidewatch::testing {
namespace {
constexpr char claimKind[] = "PersistentVolumeClaim";
}

Situation::Situation(const fixtures::Estate& objects, QString claimName)
    : m_estate(fixtures::infrastructure() + objects)
    , m_claimName(std::move(claimName))
{
}

Situation Situation::bareClaim()
{
    return {fixtures::bound(fixtures::claim("shop", "data", "20Gi")) + fixtures::pod("shop", "app", {"data"}), "data"};
}

Situation Situation::statefulSet(int replicas)
{
    return {
        fixtures::withMembers(fixtures::withStorage(fixtures::statefulSet("shop", "web", replicas), "data", "20Gi")),
        "data-web-0"};
}

Situation Situation::tidb(const fixtures::TidbOptions& options)
{
    return {fixtures::tidbCluster(options), "tikv-db-tikv-0"};
}

Situation Situation::kubeBlocks(const fixtures::KubeBlocksOptions& options)
{
    return {fixtures::kubeBlocksCluster(options), "data-orders-mysql-0"};
}

Situation Situation::about(const QString& claimName) const
{
    Situation changed = *this;
    changed.m_claimName = claimName;
    return changed;
}

Situation Situation::with(const fixtures::Estate& more) const
{
    Situation changed = *this;
    changed.m_estate += more;
    return changed;
}

Situation Situation::without(const QString& kind, const QString& name) const
{
    Situation changed = *this;
    changed.m_estate.remove(kind, name);
    return changed;
}

Situation Situation::set(const QString& kind, const QString& name, const QString& path, const QJsonValue& value) const
{
    Situation changed = *this;
    changed.m_estate.edit(kind, name).set(path, value);
    return changed;
}

Situation Situation::claim(const QString& path, const QJsonValue& value) const
{
    return set(claimKind, m_claimName, path, value);
}

Situation Situation::pod(const QString& name, const QString& path, const QJsonValue& value) const
{
    return set("Pod", name, path, value);
}

Situation Situation::cluster(const QString& path, const QJsonValue& value) const
{
    return set("TidbCluster", "db", path, value);
}

Situation Situation::unready(const QString& podName) const
{
    return with(fixtures::asUnready(m_estate.get("Pod", podName)));
}

Situation Situation::lacking(Kind kind, Coverage::State state) const
{
    Situation changed = *this;
    changed.m_gaps.append({kind, state});
    return changed;
}

Situation Situation::requested(const QString& size, std::chrono::seconds age) const
{
    return claim("spec.resources.requests.storage", size)
        .claim("metadata.managedFields", writtenAgo({"spec", "resources", "requests", "storage"}, age));
}

Situation Situation::diskGrown(const QString& size, std::chrono::seconds age) const
{
    Situation changed = *this;
    fixtures::awaitNodeResize(changed.m_estate, m_claimName, size, age);
    return changed;
}

Situation Situation::settledAt(const QString& request, const QString& capacity) const
{
    return claim("spec.resources.requests.storage", request)
        .claim("status", QJsonObject{{"phase", "Bound"}, {"capacity", QJsonObject{{"storage", capacity}}}})
        .set("PersistentVolume", claim().text("spec.volumeName"), "spec.capacity.storage", capacity);
}

Situation Situation::condition(const QString& type, const QString& message, std::chrono::seconds age) const
{
    return with(fixtures::Manifest(claim()).append("status.conditions",
                                                   fixtures::condition(type, true, fixtures::ago(age), {}, message)));
}

Situation Situation::event(const QString& reason, const QString& message, std::chrono::seconds age) const
{
    return with(fixtures::eventAbout(claim(), "Warning", reason, message)
                    .set("firstTimestamp", fixtures::ago(age))
                    .set("lastTimestamp", fixtures::ago(age)));
}

const fixtures::Manifest& Situation::claim() const
{
    return m_estate.get(claimKind, m_claimName);
}

Snapshot Situation::snapshot() const
{
    Snapshot snapshot = snapshotOfEstate(m_estate);
    for (const auto& [kind, state] : m_gaps)
        snapshot = withGap(snapshot, kind, state);
    return snapshot;
}

std::optional<Finding> Situation::finding() const
{
    for (const Finding& finding : findingsOf(Rule::StuckExpansion, snapshot(), fixtureTime())) {
        if (finding.object.name == m_claimName)
            return finding;
    }
    return std::nullopt;
}

PlanInput Situation::input(ActionRequest request) const
{
    if (request.target.name.isEmpty())
        request.target = {claimKind, "shop", m_claimName, claim().uid()};
    return planInputOf(request, snapshot(), fixtureTime());
}

Result<Plan> Situation::plan(const ActionRequest& request) const
{
    return makePlan(input(request));
}

Time fixtureTime()
{
    return Time(Duration(fixtures::now().toMSecsSinceEpoch()));
}

QJsonArray writtenAgo(const QStringList& path, std::chrono::seconds age)
{
    const auto fields = fixtures::Manifest().set("f:" + path.join(".f:"), QJsonObject());
    return {QJsonObject{{"manager", "kubectl-edit"},
                        {"operation", "Update"},
                        {"time", fixtures::ago(age)},
                        {"fieldsV1", fields.json()}}};
}

QString wordsOf(const Finding& finding)
{
    return (QStringList{finding.summary} + finding.evidence + QStringList{finding.advice}).join(u'\n');
}

QString wordsOf(const Result<Plan>& plan)
{
    if (!plan)
        return plan.error().detail + u'\n' + plan.error().hint;
    return (plan->consequences + plan->irreversible + QStringList{plan->result}).join(u'\n');
}

QString writesOf(const Result<Plan>& plan)
{
    if (!plan)
        return plan.failedWith(Error::Kind::Refused) ? "refused" : "failed";
    QStringList writes;
    for (const Step& step : plan->steps) {
        using Verb = kube::Write::Verb;
        const ObjectRef& target = step.write.target;
        const QJsonObject last
            = step.write.patch.operations().isEmpty() ? QJsonObject() : step.write.patch.operations().last().toObject();
        if (step.write.verb == Verb::Evict)
            writes.append("evict " + target.name);
        else if (step.write.verb != Verb::Patch)
            writes.append((step.write.verb == Verb::Create ? "create " : "delete ") + target.kind);
        else if (target.kind == "Pod")
            writes.append(last["path"].toString().section("~1", -1) + u' ' + target.name);
        else
            writes.append(
                u"%1 %2 %3=%4"_s.arg(target.kind, target.name, last["path"].toString(), last["value"].toString()));
    }
    return writes.isEmpty() ? "nothing" : writes.join("; ");
}

} // namespace tidewatch::testing
