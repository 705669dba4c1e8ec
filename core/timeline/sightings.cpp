#include "core/timeline/sightings.h"

#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/mirror/catalogue.h"
#include "core/mirror/change.h"
#include "core/mirror/records/claim.h"
#include "core/mirror/records/event.h"
#include "core/rules/clusters/membership.h"

#include <QJsonDocument>
#include <QRegularExpression>

namespace tidewatch::timeline {
namespace {

bool isSecondCopy(const QString& annotation)
{
    return annotation.contains("last-applied"_L1) || annotation.contains("lastApplied"_L1);
}

QJsonObject declaredBy(const Object& object)
{
    if (const auto* claim = dynamic_cast<const Claim*>(&object)) {
        const QJsonObject requests{{"requests", QJsonObject{{"storage", claim->request.toString()}}}};
        return {{"spec", QJsonObject{{"resources", requests}}}};
    }
    if (!object.resource->kind->keepsJson)
        return {};
    const QJsonDocument whole = QJsonDocument::fromJson(object.json.unpacked());
    QJsonObject annotations = whole["metadata"]["annotations"].toObject();
    for (const QString& key : annotations.keys()) {
        if (isSecondCopy(key))
            annotations.remove(key);
    }
    return {{"metadata", QJsonObject{{"labels", whole["metadata"]["labels"]}, {"annotations", annotations}}},
            {"spec", whole["spec"]}};
}

Change withDeclaredFields(Change change)
{
    change.fields.removeIf([](const FieldChange& field) {
        const bool declared = field.path.startsWith("spec"_L1) || field.path.startsWith("metadata.labels"_L1)
            || field.path.startsWith("metadata.annotations"_L1);
        return !declared || isSecondCopy(field.path);
    });
    return change;
}

bool sameGeneration(const Object& object, const Snapshot& earlier)
{
    const ObjectPtr before = earlier.find(object.ref());
    return before && before->generation == object.generation;
}

Change changeFromKnown(const Sighting& sighting, const QString& known, Time now)
{
    QJsonObject current = QJsonDocument::fromJson(sighting.value().toUtf8()).object();
    QJsonObject metadata = current["metadata"].toObject();
    metadata["managedFields"] = QJsonDocument::fromJson(sighting.source->json.unpacked())["metadata"]["managedFields"];
    current["metadata"] = metadata;
    Object before;
    Object after;
    before.json = PackedBytes(known.toUtf8());
    after.json = PackedBytes(toCompactJson(current));
    Change change = describeChange(before, after, now);
    if (const auto* claim = dynamic_cast<const Claim*>(sighting.source.get()); claim && claim->requestOwner)
        change.writer = claim->requestOwner->manager;
    return change;
}

/// Which database an object belongs to. The answer is worked out when it is first wanted.
class Databases {
public:
    explicit Databases(const PartView& view)
        : m_view(view)
    {
    }

    ObjectRef of(const ObjectRef& object)
    {
        if (!m_membership)
            learn();
        const qsizetype index = m_membership->indexOf(object);
        if (index >= 0)
            return m_view.report.clusters[index]->object;
        if (m_byUid.contains(object.uid))
            return m_byUid.value(object.uid);
        const ObjectPtr record = m_view.snapshot.find(object);
        return record && !record->owners.isEmpty() ? m_byUid.value(record->owners.first().uid) : ObjectRef();
    }

private:
    // Between a database and its pods stand workloads and groups, which it does not always own.
    void learn()
    {
        constexpr int mostSteps = 4;
        m_membership.emplace(m_view.snapshot, m_view.report);
        for (const auto& cluster : m_view.report.clusters) {
            m_byUid.insert(cluster->object.uid, cluster->object);
            for (const ComponentSummary& component : cluster->components) {
                for (const MemberSummary& member : component.members) {
                    ObjectPtr object = member.pod ? m_view.snapshot.find(*member.pod) : nullptr;
                    for (int step = 0; step < mostSteps && object && object->controller(); ++step) {
                        const OwnerRef& owner = *object->controller();
                        if (m_byUid.contains(owner.uid))
                            break;
                        m_byUid.insert(owner.uid, cluster->object);
                        object = m_view.snapshot.find({owner.kind, m_view.ns, owner.name, owner.uid, owner.group});
                    }
                }
            }
        }
        m_byUid.remove({});
    }

    const PartView& m_view;
    std::optional<Membership> m_membership;
    QHash<QString, ObjectRef> m_byUid;
};

QList<ObjectPtr> objectsNotIn(const PartView& view, const PartView* other)
{
    QList<ObjectPtr> objects;
    for (const Resource* resource : view.snapshot.catalogue().resources()) {
        if (view.ns.isEmpty() || resource->scope != Resource::Scope::Namespaced
            || !(resource->kind->hasHistory || resource->kind == Kind::Event))
            continue;
        const QList<ObjectPtr> others = other ? other->snapshot.collection(*resource, view.ns) : QList<ObjectPtr>();
        qsizetype place = 0;
        // Both are sorted by name.
        for (const ObjectPtr& object : view.snapshot.collection(*resource, view.ns)) {
            while (place < others.size() && others[place] != object && others[place]->name < object->name)
                ++place;
            if (place == others.size() || others[place] != object)
                objects.append(object);
        }
    }
    return objects;
}

Entry entryOf(const Event& event)
{
    return {.type = Entry::Type::Event,
            .start = std::min(event.firstSeen, event.lastSeen),
            .end = event.lastSeen,
            .object = event.subject,
            .summary = printable(event.reason + ": " + event.message),
            .writer = printable(event.reporter),
            .count = event.count,
            .key = "event/" + event.uid};
}

Entry entryOf(const Object& object)
{
    return {.type = Entry::Type::Change,
            .object = object.ref(),
            .key = u"object/%1/%2"_s.arg(object.resource->qualifiedName(), object.name)};
}

Entry entryOf(const ClusterSummary& cluster)
{
    const QString state = u"%1 is %2"_s.arg(cluster.object.name, tidewatch::toString(cluster.health));
    const bool explained = cluster.health != Health::Healthy && !cluster.reason.isEmpty();
    return {.type = Entry::Type::Health,
            .database = cluster.object,
            .object = cluster.object,
            .summary = printable(explained ? state + ": " + cluster.reason : state),
            .key = u"health/%1/%2"_s.arg(cluster.object.group, kindAndName(cluster.object)),
            .health = cluster.health};
}

Entry entryOf(const Finding& finding)
{
    return {.type = Entry::Type::Finding,
            .object = finding.object,
            .summary = printable(u"%1 (%2): %3"_s.arg(tidewatch::toString(finding.rule),
                                                      tidewatch::toString(finding.verdict), finding.summary)),
            .key = keyOf(finding),
            .severity = finding.severity};
}

bool sameHealth(const PartReport& report, qsizetype index, const ClusterSummary& cluster)
{
    return index < report.clusters.size() && report.clusters[index]->object == cluster.object
        && report.clusters[index]->health == cluster.health;
}

bool sameVerdict(const PartReport& report, qsizetype index, const Finding& finding)
{
    return index < report.findings.size() && report.findings[index].link() == finding.link()
        && report.findings[index].verdict == finding.verdict;
}

} // namespace

QString Sighting::value() const
{
    switch (entry.type) {
    case Entry::Type::Event: return QString::number(entry.count);
    case Entry::Type::Health: return tidewatch::toString(*entry.health);
    case Entry::Type::Finding: return verdict;
    default: break;
    }
    // A mask differs from one run to the next, and would read as a change.
    static const QRegularExpression mask(u"withheld-[0-9a-f]+"_s);
    return QString::fromUtf8(toCompactJson(masked(declaredBy(*source)))).replace(mask, u"withheld"_s);
}

QList<Sighting> sightingsIn(const PartView& view, const PartView* other)
{
    Databases databases(view);
    QList<Sighting> sightings;
    for (const ObjectPtr& object : objectsNotIn(view, other)) {
        const auto* event = dynamic_cast<const Event*>(object.get());
        if (event && !event->warning)
            continue;
        Entry entry = event ? entryOf(*event) : entryOf(*object);
        entry.database = databases.of(entry.object);
        if (!entry.database.name.isEmpty())
            sightings.append({entry, object});
    }
    for (qsizetype index = 0; index < view.report.clusters.size(); ++index) {
        if (!other || !sameHealth(other->report, index, *view.report.clusters[index]))
            sightings.append({entryOf(*view.report.clusters[index])});
    }
    for (qsizetype index = 0; index < view.report.findings.size(); ++index) {
        const Finding& finding = view.report.findings[index];
        // The health has entries of its own.
        if (finding.rule == Rule::ClusterHealth || (other && sameVerdict(other->report, index, finding)))
            continue;
        sightings.append({entryOf(finding), nullptr, tidewatch::toString(finding.verdict)});
        sightings.last().entry.database = databases.of(finding.object);
    }
    return sightings;
}

QList<Entry> warningsIn(const PartView& view)
{
    Databases databases(view);
    QList<Entry> entries;
    for (const Event* event : view.snapshot.all<Event>(view.ns)) {
        if (const ObjectRef database = event->warning ? databases.of(event->subject) : ObjectRef();
            !database.name.isEmpty()) {
            entries.append(entryOf(*event));
            entries.last().database = database;
        }
    }
    return entries;
}

ObjectRef databaseOf(const PartView& view, const ObjectRef& object)
{
    return Databases(view).of(object);
}

QList<Change> declaredChanges(const Sighting& sighting, const QString& known, const Snapshot& snapshot,
                              const Snapshot* earlier, Time now)
{
    const ObjectRef& object = sighting.entry.object;
    QList<Change> changes;
    // A pod's spec is its workload's, and its labels only follow its role.
    if (const auto history
        = earlier && sighting.source->resource->kind != Kind::Pod ? snapshot.history(object) : nullptr) {
        const auto before = earlier->history(object);
        const qint64 added = history->total - (before && before->total <= history->total ? before->total : 0);
        for (const Change& change : history->changes.mid(std::max<qint64>(0, history->changes.size() - added)))
            changes.append(withDeclaredFields(change));
        changes.removeIf([](const Change& change) { return change.fields.isEmpty(); });
        // The watch accounts for this version, and it only changed the status.
        if (changes.isEmpty() && added > 0 && history->changes.last().compared
            && sighting.source->resource->kind->keepsJson
            && history->changes.last().resourceVersion == sighting.source->resourceVersion
            && sameGeneration(*sighting.source, *earlier))
            return {};
    }
    if (changes.isEmpty() && sighting.value() != known)
        changes = {withDeclaredFields(changeFromKnown(sighting, known, now))};
    changes.removeIf([](const Change& change) { return change.fields.isEmpty(); });
    return changes;
}

} // namespace tidewatch::timeline
