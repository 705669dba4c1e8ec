#include "tests/soak/changing_cluster.h"

#include "tests/fixtures/tidb.h"

namespace tidewatch::testing {
namespace {

using fixtures::Manifest;

constexpr char soakNamespace[] = "shop";
constexpr std::chrono::seconds longRetired = 2h;

QString claimNameOf(int ordinal)
{
    return u"tikv-db-tikv-%1"_s.arg(ordinal);
}

QString storeIdOf(int ordinal)
{
    return QString::number(101 + ordinal);
}

} // namespace

ChangingCluster::ChangingCluster(sandbox::Sandbox& sandbox, std::chrono::seconds serverClock)
    : m_sandbox(sandbox)
    , m_serverClock(serverClock)
{
    const QList ordinals{3, 4, 5, 6, 7, 8};
    m_estate
        = fixtures::tidbCluster({.pd = 1, .tidb = 0, .retiredTikv = ordinals, .retiredFor = longRetired - serverClock});
    sandbox.create(fixtures::infrastructure() + fixtures::tidbOperator() + m_estate).orThrow();
    for (const int ordinal : ordinals)
        adopt(ordinal);
}

QList<int> ChangingCluster::retiredOrdinals() const
{
    QList<int> ordinals = m_uids.keys();
    ordinals.removeIf([this](int ordinal) { return m_lives.contains(ordinal); });
    return ordinals;
}

QSet<QString> ChangingCluster::retiredUids() const
{
    QSet<QString> uids;
    for (const int ordinal : retiredOrdinals())
        uids.insert(m_uids[ordinal]);
    return uids;
}

ObjectRef ChangingCluster::claim(int ordinal) const
{
    return {"PersistentVolumeClaim", soakNamespace, claimNameOf(ordinal), m_uids[ordinal]};
}

bool ChangingCluster::exists(int ordinal) const
{
    return !m_sandbox.api().get(claimFixture(ordinal)).isEmpty();
}

void ChangingCluster::revive(int ordinal, Life life)
{
    m_lives[ordinal] = life;
    switch (life) {
    case Life::Mounted:
    case Life::InTemplate: m_sandbox.api().create(userOf(ordinal, life)).orThrow(); break;
    case Life::StoreIsUp:
        setStore(ordinal,
                 fixtures::tidbStore(m_estate.get("TidbCluster", "db"), "tikv", u"db-tikv-%1"_s.arg(ordinal),
                                     storeIdOf(ordinal), "Up"));
        break;
    case Life::Recreated: recreate(ordinal); break;
    case Life::JustRetired: mark(ordinal, 5min); break;
    }
}

void ChangingCluster::retire(int ordinal)
{
    switch (const Life life = m_lives.take(ordinal)) {
    case Life::Mounted:
    case Life::InTemplate: m_sandbox.api().remove(userOf(ordinal, life), {{"gracePeriodSeconds", 0}}).orThrow(); break;
    case Life::StoreIsUp: setStore(ordinal, QJsonValue::Null); break;
    case Life::Recreated:
    case Life::JustRetired: mark(ordinal, longRetired); break;
    }
}

void ChangingCluster::recreate(int ordinal)
{
    const sandbox::Api& api = m_sandbox.api();
    Manifest fresh = claimFixture(ordinal);
    fresh.remove(u"metadata.annotations[%1]"_s.arg(fixtures::tidbRetiredMark));
    if (exists(ordinal))
        api.remove(fresh).orThrow();
    const QString uid = api.create(fresh).orThrow().uid();
    api.patch(fixtures::volume(fresh.text("spec.volumeName")), Manifest().set("spec.claimRef.uid", uid)).orThrow();
    api.patchStatus(fresh, fresh.map("status")).orThrow();
    adopt(ordinal);
    m_lives[ordinal] = Life::Recreated;
}

QStringList ChangingCluster::changingKinds()
{
    return {"PersistentVolumeClaim", "PersistentVolume", "Pod", "Deployment", "TidbCluster"};
}

QStringList ChangingCluster::freshList() const
{
    QStringList lines;
    for (const QString& kind : changingKinds()) {
        for (const Manifest& object : m_sandbox.api().list(kind, kind == "PersistentVolume" ? "" : soakNamespace))
            lines << QStringList{kind, object.name(), object.uid(), object.text("metadata.resourceVersion")}.join(u' ');
    }
    lines.sort();
    return lines;
}

Manifest ChangingCluster::claimFixture(int ordinal) const
{
    return m_estate.get("PersistentVolumeClaim", claimNameOf(ordinal));
}

Manifest ChangingCluster::userOf(int ordinal, Life life) const
{
    const Manifest pod = fixtures::pod(soakNamespace, u"rescue-%1"_s.arg(ordinal), {claimNameOf(ordinal)});
    if (life == Life::Mounted)
        return pod;
    return fixtures::deployment(soakNamespace, pod.name(), "rescue:1", {{"app", pod.name()}})
        .set("spec.template.spec.volumes", pod.at("spec.volumes"));
}

void ChangingCluster::mark(int ordinal, std::chrono::seconds age) const
{
    const Manifest marked = Manifest().annotate(fixtures::tidbRetiredMark, fixtures::ago(age - m_serverClock));
    m_sandbox.api().patch(claimFixture(ordinal), marked).orThrow();
}

void ChangingCluster::setStore(int ordinal, const QJsonValue& store) const
{
    const Manifest change = Manifest().set("status.tikv.stores", QJsonObject{{storeIdOf(ordinal), store}});
    m_sandbox.api().patch(m_estate.get("TidbCluster", "db"), change).orThrow();
}

// No controller runs here to take the claim's protection off when it is deleted.
void ChangingCluster::adopt(int ordinal)
{
    const Manifest unprotected = Manifest().set("metadata.finalizers", QJsonArray());
    m_uids[ordinal] = m_sandbox.api().patch(claimFixture(ordinal), unprotected).orThrow().uid();
}

} // namespace tidewatch::testing
