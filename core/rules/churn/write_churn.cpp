#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/domain/rule.h"
#include "core/rules/churn/churn.h"
#include "core/rules/services/service_diff.h"

#include "core/domain/operator.h"
#include <QJsonDocument>
#include <QSet>

namespace tidewatch {
namespace {

constexpr Duration rateWindow = 1min;
constexpr int unusualChanges = 10;

/// One object with a history, and what the rest of the report says of it.
struct ChurnSubject {
    const Object& object;
    const History& history;
    const Finding* contested;
    QStringList mutedFields;
    QStringList operatorManagers;
};

QList<FieldChange> countedFields(const ChurnSubject& subject, const Change& change)
{
    const bool restless = subject.object.resource->kind->hasRestlessStatus;
    QList<FieldChange> fields = change.fields;
    // Without a status subresource, the generation moves with the status.
    fields.removeIf([&](const FieldChange& field) {
        return subject.mutedFields.contains(field.path) || (restless && isStatusField(field.path));
    });
    const bool onlyGeneration = fields.size() == 1 && fields.first().path == "metadata.generation"_L1;
    return onlyGeneration && change.fields.size() > 1 ? QList<FieldChange>() : fields;
}

bool countsAsChurn(const ChurnSubject& subject, const Change& change)
{
    if (!change.compared)
        return !subject.object.resource->kind->hasRestlessStatus;
    return change.fields.isEmpty() || !countedFields(subject, change).isEmpty();
}

/// An operator strips the keys that it does not declare, and their owner puts them back. That tells who removed them
/// even after a fix has ended the contest.
QSet<QString> keysPutBackByOthers(const ChurnSubject& subject)
{
    QSet<QString> paths;
    if (subject.operatorManagers.isEmpty())
        return paths;
    QSet<QString> removed;
    for (const Change& change : subject.history.changes) {
        const bool byOther = !change.writer.isEmpty() && !subject.operatorManagers.contains(change.writer);
        for (const FieldChange& field : change.fields) {
            if (field.after.isEmpty() && field.path.startsWith("metadata."_L1))
                removed.insert(field.path);
            else if (byOther && removed.contains(field.path))
                paths.insert(field.path);
        }
    }
    return paths;
}

/// Whom to name when one of these fields is removed.
struct LikelyRemover {
    QString name;
    QSet<QString> paths;
};

/// An owner that writes the whole object as it wants it drops the fields that others have set.
LikelyRemover owningRemover(const ChurnSubject& subject)
{
    const OwnerRef* owner
        = subject.object.owners.size() == 1 ? &subject.object.owners.first() : subject.object.controller();
    const auto isNameless = [](const Change& change) { return change.compared && change.writer.isEmpty(); };
    if (!owner || std::ranges::none_of(subject.history.changes, isNameless))
        return {};
    thread_local JsonParser parser;
    const Result<JsonView> json = parser.parse(subject.object.json.unpacked());
    const std::optional<FieldOwner> creator
        = json ? findFieldOwner(*json, {"metadata", "ownerReferences"}) : std::nullopt;
    // Kubernetes' own controllers leave others' fields alone.
    if (creator && creator->manager == "kube-controller-manager"_L1)
        return {};
    LikelyRemover suspect{.name = owner->kind + u' ' + owner->name};
    for (const Change& change : subject.history.changes) {
        if (creator && change.writer == creator->manager) {
            suspect.name = change.writer;
        } else if (!change.writer.isEmpty()) {
            for (const FieldChange& field : change.fields) {
                if (!field.after.isEmpty() && !isStatusField(field.path))
                    suspect.paths.insert(field.path);
            }
        }
    }
    return suspect;
}

Writer writerOf(const ChurnSubject& subject, const Change& change, const QList<LikelyRemover>& suspects)
{
    if (!change.writer.isEmpty())
        return {change.writer};
    if (change.remade
        || std::ranges::none_of(change.fields, [](const FieldChange& field) { return field.after.isEmpty(); }))
        return {u"unknown writer"_s, true};
    if (const Writer* owner = subject.contested ? firstWhere(subject.contested->writers, &Writer::inferred) : nullptr)
        return *owner;
    for (const LikelyRemover& suspect : suspects) {
        const auto isTheirs = [&](const FieldChange& field) { return suspect.paths.contains(field.path); };
        if (std::ranges::any_of(change.fields, isTheirs))
            return {suspect.name, true};
    }
    return {u"unknown remover"_s, true};
}

std::shared_ptr<ChurnDetail> describeChurn(const ChurnSubject& subject, Time now)
{
    auto detail = std::make_shared<ChurnDetail>();
    QList<Time> times;
    const QList<LikelyRemover> suspects{{subject.operatorManagers.value(0), keysPutBackByOthers(subject)},
                                        owningRemover(subject)};
    for (const Change& change : subject.history.changes) {
        const Writer writer = writerOf(subject, change, suspects);
        auto lane = std::ranges::find(detail->writers, writer.name, &Writer::name);
        if (lane == detail->writers.end())
            lane = detail->writers.insert(detail->writers.end(), writer);
        lane->inferred &= writer.inferred;
        detail->writerOfChange.append(int(lane - detail->writers.begin()));
        detail->lastMinute += now - change.seen <= rateWindow ? 1 : 0;
        times.append(change.seen);
    }
    // Neither one burst nor a rhythm that has stopped is worth naming.
    const bool stopped
        = now - times.last() > std::max<Duration>(15s, 4 * (times.last() - times.first()) / times.size());
    detail->rhythm = stopped || times.last() - times.first() < 2s ? QString() : describeRhythm(times);
    return detail;
}

QJsonValue changedValue(const QString& json)
{
    // A long value was shortened, and is no longer JSON.
    const QJsonArray wrapped = QJsonDocument::fromJson('[' + json.toUtf8() + ']').array();
    return json.isEmpty() ? QJsonValue() : wrapped.isEmpty() ? QJsonValue(json) : wrapped.first();
}

/// The parts that every verdict has, from the changes at `places`.
Finding churnFinding(const ChurnSubject& subject, const ChurnDetail& detail, const QList<qsizetype>& places,
                     Verdict verdict, Severity severity)
{
    Finding finding{.rule = Rule::WriteChurn,
                    .verdict = verdict,
                    .severity = severity,
                    .object = subject.object.ref(),
                    .count = subject.history.total};
    QList<Time> times;
    QMap<int, int> changesByWriter;
    for (const qsizetype place : places) {
        times.append(subject.history.changes.at(place).seen);
        ++changesByWriter[detail.writerOfChange.at(place)];
    }
    const QString rhythm = describeRhythm(times);
    finding.evidence << u"%1 within %2%3."_s.arg(counted(places.size(), u"change"_s),
                                                 describeDuration(times.last() - times.first()),
                                                 rhythm.isEmpty() ? QString() : ": " + rhythm);
    for (const auto [lane, count] : changesByWriter.asKeyValueRange()) {
        const Writer& writer = detail.writers.at(lane);
        finding.writers.append(writer);
        finding.evidence << u"%1 by %2%3."_s.arg(
            counted(count, u"change"_s), writer.name,
            writer.inferred ? u" (inferred: managedFields does not record who removes a field)"_s : QString());
    }
    return finding;
}

Finding fightFinding(const ChurnSubject& subject, const ChurnDetail& detail, const Fight& fight)
{
    Finding finding = churnFinding(subject, detail, fight.changes, Verdict::Fight, Severity::Warning);
    const Writer* named = firstWith(finding.writers, &Writer::inferred, false);
    const QStringList paths = textsOf(fight.fields, &Fight::Field::path);
    for (const Fight::Field& field : fight.fields) {
        QStringList values = field.values;
        // Whichever side moved last, a removed key reads as "wanted absent, and there".
        if (values.removeAll(QString()) > 0)
            values.insert(std::min<qsizetype>(1, values.size()), QString());
        finding.fields.append({field.path, changedValue(values.value(1)), changedValue(values.value(0)),
                               named ? named->name : QString()});
        std::ranges::replace(values, QString(), u"absent"_s);
        finding.evidence << u"%1 goes back and forth between %2."_s.arg(field.path, listed(values, 3));
    }
    const QStringList sides = textsOf(finding.writers, &Writer::name);
    finding.summary = u"%1 keep undoing each other's write to %2 of %3 %4."_s.arg(
        listed(sides), listed(paths, 2), subject.object.resource->apiKind, subject.object.name);

    const auto isFought = [&](const FieldAtFault& field) { return paths.contains(field.path); };
    if (subject.contested && std::ranges::any_of(subject.contested->fields, isFought)) {
        finding.advice = subject.contested->advice;
        finding.actions = subject.contested->actions;
        finding.related = subject.contested->related;
        finding.cause = subject.contested->link();
    } else {
        finding.advice
            = u"Every round wakes each controller that watches this object. Give the field one owner: set the same value in both writers' configuration, or tell one of them to leave it alone."_s;
    }
    return finding;
}

Finding movingFinding(const ChurnSubject& subject, const ChurnDetail& detail, const Movement& movement)
{
    Finding finding = churnFinding(subject, detail, movement.changes, Verdict::Moving, Severity::Warning);
    const Object& object = subject.object;
    const QStringList paths = textsOf(movement.fields, &Fight::Field::path);
    for (const Fight::Field& field : movement.fields) {
        finding.fields.append({field.path, changedValue(field.values.at(1)), changedValue(field.values.at(0))});
        finding.evidence << u"%1 has been %2, newest first."_s.arg(field.path, listed(field.values, 3));
    }
    const QString name = object.resource->apiKind + u' ' + object.name;
    const OwnerRef* owner = object.controller();
    const QString where
        = owner ? u"the log of the operator of %1 %2"_s.arg(owner->kind, owner->name) : u"its writer's log"_s;
    if (movement.remade > 1) {
        const bool newAddress = paths.contains("spec.clusterIP"_L1);
        finding.summary = u"%1 keeps being deleted and made again%2."_s.arg(
            name, newAddress ? u", each time with a new address"_s : QString());
        finding.advice
            = u"%1Read %2 for the difference that it tries to remove that way. It is often a field that cannot be "
              "changed, or one that a webhook or the server fills in."_s.arg(
                  newAddress ? u"Clients lose their connections each time. "_s : QString(), where);
    } else {
        finding.summary
            = u"%1 keeps moving: %2 changed %3 times."_s.arg(name, listed(paths, 2)).arg(movement.changes.size());
        finding.advice = u"Clients that know the old value lose the Service each time. Set a fixed value where the "
                         "Service is declared, and read %1 for why it writes."_s.arg(where);
    }
    if (subject.history.deleted)
        finding.evidence << u"It does not exist at this moment."_s;
    return finding;
}

/// The owner that stripped the fields was reconfigured, strips nothing by its new spec, and has removed nothing since.
bool hasOwnerGivenWay(const Snapshot& snapshot, const ChurnSubject& subject, const Fight& fight)
{
    // A pass that began with the old spec may end a moment after the change.
    constexpr Duration lastPass = 2s;
    const OwnerRef* owner = subject.object.controller();
    if (!owner || subject.contested || subject.object.resource->kind != Kind::Service)
        return false;
    std::optional<Time> removed;
    for (const qsizetype place : fight.changes) {
        if (const Change& change = subject.history.changes.at(place); change.writer.isEmpty())
            removed = change.seen;
    }
    const auto history = snapshot.history({owner->kind, subject.object.ns, owner->name, owner->uid, owner->group});
    const auto isSpec = [](const FieldChange& field) { return field.path.startsWith("spec."_L1); };
    return removed && history && std::ranges::any_of(history->changes, [&](const Change& change) {
               return change.seen + lastPass >= *removed && std::ranges::any_of(change.fields, isSpec);
           });
}

std::optional<Finding> rateFinding(const ChurnSubject& subject, const ChurnDetail& detail,
                                   const QList<qsizetype>& settled, Time now)
{
    QList<qsizetype> places;
    QStringList real;
    QStringList bookkeeping;
    for (qsizetype place = 0; place < subject.history.changes.size(); ++place) {
        const Change& change = subject.history.changes.at(place);
        // The rate is that of one object, not of its name.
        if (change.remade) {
            places.clear();
            real.clear();
            bookkeeping.clear();
            continue;
        }
        if (now - change.seen > rateWindow || settled.contains(place) || !countsAsChurn(subject, change))
            continue;
        places.append(place);
        for (const FieldChange& field : countedFields(subject, change))
            (field.bookkeeping ? bookkeeping : real).append(field.path);
    }
    if (places.size() < unusualChanges)
        return std::nullopt;

    Finding finding
        = churnFinding(subject, detail, places, real.isEmpty() ? Verdict::Bookkeeping : Verdict::Busy, Severity::Info);
    QStringList paths = real.isEmpty() ? bookkeeping : real;
    paths.removeDuplicates();
    for (const QString& path : std::as_const(paths))
        finding.fields.append({.path = path});
    const QString opening = u"%1 %2 changed %3 times in a minute"_s.arg(
        subject.object.resource->apiKind, subject.object.name, QString::number(places.size()));
    if (real.isEmpty()) {
        finding.summary = opening + ", and only versions and timestamps moved.";
        finding.evidence << (paths.isEmpty() ? u"Nothing moved but resourceVersion and managedFields."_s
                                             : u"What moved: %1."_s.arg(listed(paths)));
        finding.advice
            = u"Each write is stored, and sent to every watcher. Have the writer skip it when nothing else has changed."_s;
    } else {
        finding.summary = opening + u", in %1."_s.arg(listed(paths, 2));
        finding.advice = u"These are real changes. If that is how it is meant to work, mute the object or the field."_s;
    }
    return finding;
}

const Finding* contestedFindingOf(const QList<Finding>& findings, const Object& object)
{
    return firstWhere(findings, [&](const Finding& finding) {
        return finding.verdict == Verdict::Contested && finding.object.uid == object.uid;
    });
}

QStringList operatorManagersOf(const Object& object, const PartReport& report)
{
    const auto diff = object.resource->kind == Kind::Service ? services::diffOf(report, object) : nullptr;
    return diff ? diff->operatorManagers : QStringList();
}

/// An empty entry mutes the whole object.
QStringList mutedFieldsOf(const Object& object, const QList<Mute>& mutes)
{
    QStringList fields;
    for (const Mute& mute : mutes) {
        if (mute.object.kind == object.resource->apiKind && mute.object.ns == object.ns
            && mute.object.name == object.name)
            fields.append(mute.field);
    }
    return fields;
}

std::optional<Finding> judgeChurn(const Snapshot& snapshot, const ChurnSubject& subject, const ChurnDetail& detail,
                                  Time now, PartReport& report)
{
    const QStringList stripped
        = subject.contested ? textsOf(subject.contested->fields, &FieldAtFault::path) : QStringList();
    QStringList passing;
    for (const Operator* candidate : snapshot.catalogue().operators())
        passing += candidate->profile().passingFields;
    const Fight fight = findFight(subject.history, subject.mutedFields, stripped, passing, now);
    const Movement movement = findMovement(subject.history, subject.mutedFields, now);
    if (movement.neverReturns || (!movement.changes.isEmpty() && fight.fields.isEmpty())) {
        report.recheckAt(movement.over);
        return movingFinding(subject, detail, movement);
    }
    if (subject.history.deleted)
        return std::nullopt;
    if (fight.fields.isEmpty() || hasOwnerGivenWay(snapshot, subject, fight))
        return rateFinding(subject, detail, fight.settled + fight.changes, now);
    report.recheckAt(fight.over);
    return fightFinding(subject, detail, fight);
}

} // namespace

void findWriteChurn(const RuleInput& input, PartReport& report)
{
    const QList<Finding> earlier = report.findings;
    for (const auto& history : input.snapshot.histories(input.ns)) {
        const ObjectPtr object = history->deleted ? history->deleted : input.snapshot.find(history->object);
        if (!object || history->changes.isEmpty())
            continue;
        const ChurnSubject subject{*object, *history, contestedFindingOf(earlier, *object),
                                   mutedFieldsOf(*object, input.settings.mutes), operatorManagersOf(*object, report)};
        const std::shared_ptr<ChurnDetail> detail = describeChurn(subject, input.now);
        detail->history = history;
        detail->coverage = input.snapshot.coverage(*object->resource, object->ns);
        detail->muted = subject.mutedFields.contains(QString());
        report.details.append(detail);
        if (detail->lastMinute > 0)
            report.recheckAt(input.now + 5s); // the rate falls as time passes
        if (auto finding
            = detail->muted ? std::nullopt : judgeChurn(input.snapshot, subject, *detail, input.now, report)) {
            report.recheckAt(input.now + 30s); // its oldest changes lapse, and its rhythm may stop
            finding->detail = detail;
            report.findings.append(*finding);
        }
    }
}

const DeclaredRule writeChurnRule({.run = findWriteChurn,
                                   .gives = {Rule::WriteChurn},
                                   .reads = {Kind::Service, Kind::Pod, Kind::Claim, Kind::StatefulSet, Kind::Workload},
                                   .topics = {Topic::Services},
                                   .reach = RegisteredRule::Reach::AnyPart});

} // namespace tidewatch
