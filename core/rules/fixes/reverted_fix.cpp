#include "core/base/json.h"
#include "core/domain/deployer.h"
#include "core/domain/object_edit.h"
#include "core/domain/rule.h"
#include "core/sources/object_read.h"

#include <QJsonDocument>

#include <algorithm>

namespace tidewatch {
namespace {

/// A revert that has stood for this long is how things are meant to be.
constexpr Duration revertMemory = 14 * 24h;

struct PastEdit {
    const JournalRun* run;
    ObjectEdit edit;
};

/// Oldest first, each without the fields that a later fix has set again or taken back.
QList<PastEdit> editsInForce(const RuleInput& input)
{
    QList<PastEdit> edits;
    for (const JournalRun& run : input.pastFixes) {
        const auto wasWritten = [](const JournalStep& step) {
            return step.state == JournalStep::State::Written || step.state == JournalStep::State::Observed;
        };
        const std::optional<ObjectEdit> edit
            = run.request.target.ns == input.ns && std::ranges::any_of(run.steps, wasWritten)
            ? ObjectEdit::keptIn(run.memo)
            : std::nullopt;
        if (!edit)
            continue;
        for (PastEdit& earlier : edits) {
            earlier.edit.fields.removeIf([&](const FieldEdit& field) {
                return earlier.edit.object == edit->object
                    && std::ranges::any_of(edit->fields,
                                           [&](const FieldEdit& later) { return later.overlaps(field.keys); });
            });
        }
        edits.append({&run, *edit});
    }
    edits.removeIf([&](const PastEdit& past) {
        return past.edit.fields.isEmpty() || input.now >= past.run->started + revertMemory;
    });
    return edits;
}

/// A fix that answered a finding is wanted only while there is one again.
bool isStillWanted(const JournalRun& run, const Snapshot& snapshot, const PartReport& report)
{
    const ObjectRef& target = run.request.target;
    return snapshot.find(target) && (!run.verdict || std::ranges::any_of(report.findings, [&](const Finding& finding) {
               return finding.object == target && finding.rule != Rule::RevertedFix;
           }));
}

/// The mirror has it once the object has changed in its sight.
std::optional<QJsonObject> wholeJsonOf(const Object& object, const JournalRun& run, const Snapshot& snapshot,
                                       PartReport& report)
{
    if (const QByteArray kept = object.json.unpacked(); !kept.isEmpty()) {
        QJsonObject whole = QJsonDocument::fromJson(kept).object();
        // The items of a list of a built-in kind have none.
        if (const auto served = snapshot.served(object.resource->group, object.resource->apiKind))
            whole["apiVersion"_L1] = served->apiVersion();
        return whole;
    }
    const Answer<QJsonObject> asked = ObjectReader(snapshot, object.ref(), report.questions, run.id).itself();
    return asked ? std::optional(*asked) : std::nullopt;
}

/// Whoever sets a field owns it. A removal leaves no trace, and the deployer is then the likely one.
Writer whoReverted(const FieldEdit& field, const Object& object, const QJsonObject& whole)
{
    QList<QByteArray> keys;
    for (QJsonValue node = whole; const QString& key : field.keys) {
        if (!node.isObject())
            break;
        keys.append(key.toUtf8());
        node = node[key];
    }
    std::vector<std::string_view> path;
    for (const QByteArray& key : std::as_const(keys))
        path.emplace_back(key.constData(), size_t(key.size()));
    JsonParser parser;
    const QByteArray bytes = toCompactJson(whole);
    const Result<JsonView> view = parser.parse(bytes);
    const std::optional<FieldOwner> owner
        = view && !field.valueIn(whole).isUndefined() ? findFieldOwner(*view, path) : std::nullopt;
    if (owner && owner->manager != "tidewatch"_L1)
        return {owner->manager, keys.size() < field.keys.size()};
    const std::optional<Deployer> deployer = deployerOf(object);
    return {deployer ? deployer->fieldManager() : u"an unknown writer"_s, true};
}

QString spokenJson(const QJsonValue& value)
{
    if (value.isUndefined())
        return u"absent"_s;
    return value.isObject() || value.isArray() ? u"set"_s : value.toVariant().toString();
}

void addRevert(Finding& finding, const PastEdit& past, const Object& object, const QJsonObject& whole)
{
    finding.evidence << u"The journal has \"%1\" at %2."_s.arg(past.run->title, formatTime(past.run->started));
    for (const FieldEdit& field : past.edit.fields) {
        const Writer writer = whoReverted(field, object, whole);
        const QJsonValue live = field.valueIn(whole);
        finding.fields.append({field.path(), field.after, live, writer.inferred ? QString() : writer.name});
        finding.evidence << u"%1 is %2 again, where the fix left it %3."_s.arg(field.path(), spokenJson(live),
                                                                               spokenJson(field.after));
        if (std::ranges::count(finding.writers, writer.name, &Writer::name) == 0)
            finding.writers.append(writer);
    }
    if (past.run->request.target != finding.object)
        finding.related.append(past.run->request.target);
    if (past.edit.patch.isEmpty())
        return void(finding.evidence << past.edit.whyNoPatch);

    const auto patches = std::make_shared<PatchForGit>();
    const auto* earlier = finding.detailAs<PatchForGit>();
    patches->yaml = earlier ? earlier->yaml + "---\n" + past.edit.patch : past.edit.patch;
    finding.detail = patches;
    const ActionRequest again{
        .action = past.run->request.action, .target = past.run->request.target, .size = past.run->request.size};
    finding.steps.append({past.edit.place.isEmpty() ? u"Commit this patch where the object is declared."_s
                                                    : u"Commit this patch to %1."_s.arg(past.edit.place),
                          fixCommand(again, {u"-o"_s, u"patch"_s})});
}

void explainRevert(Finding& finding, const Object& object)
{
    const Writer& writer = finding.writers.first();
    const std::optional<Deployer> deployer = deployerOf(object);
    const bool byDeployer = deployer && deployer->fieldManager() == writer.name;
    finding.summary = u"A fix of %1 %2 was undone, %3by %4."_s.arg(finding.object.kind, object.name,
                                                                   writer.inferred ? u"probably "_s : QString(),
                                                                   byDeployer ? deployer->title() : writer.name);
    finding.advice = byDeployer
        ? u"Make the change where it is deployed from. Made here, it would be undone again."_s
        : u"Find out why it was put back, and make the change where that writer takes its values from."_s;
}

void findRevertedFixes(const RuleInput& input, PartReport& report)
{
    QMap<QString, Finding> byUid;
    for (PastEdit& past : editsInForce(input)) {
        const ObjectPtr object = input.snapshot.find(past.edit.object);
        if (!object || object->deleting || !isStillWanted(*past.run, input.snapshot, report))
            continue;
        const std::optional<QJsonObject> whole = wholeJsonOf(*object, *past.run, input.snapshot, report);
        if (!whole)
            continue;
        past.edit.dropPatchIfOutdated(*whole);
        past.edit.fields.removeIf([&](const FieldEdit& field) { return !field.hasGoneBackIn(*whole); });
        if (past.edit.fields.isEmpty())
            continue;
        if (!byUid.contains(object->uid))
            byUid.insert(object->uid, {Rule::RevertedFix, Verdict::Reverted, Severity::Warning, object->ref()});
        addRevert(byUid[object->uid], past, *object, *whole);
        explainRevert(byUid[object->uid], *object);
        report.recheckAt(past.run->started + revertMemory);
    }
    report.findings += byUid.values();
}

const DeclaredRule
    revertedFixRule({.run = findRevertedFixes, .gives = {Rule::RevertedFix}, .stage = RuleStage::Effects});

} // namespace
} // namespace tidewatch
