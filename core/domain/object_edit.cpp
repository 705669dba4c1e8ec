#include "core/domain/object_edit.h"

#include "core/base/lists.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/io/yaml_writer.h"

#include <QRegularExpression>

#include <algorithm>

namespace tidewatch {
namespace {

/// After one operation of a JSON Patch that is not a test.
QJsonValue afterOperation(const QJsonValue& node, const QStringList& keys, const QJsonObject& operation)
{
    if (keys.isEmpty())
        return operation["value"_L1]; // undefined for a removal
    const QString& key = keys.first();
    if (!node.isArray()) {
        QJsonObject members = node.toObject();
        members.insert(key, afterOperation(members.value(key), keys.mid(1), operation));
        return members;
    }
    QJsonArray items = node.toArray();
    const qsizetype index = key == "-"_L1 ? items.size() : std::clamp<qsizetype>(key.toInt(), 0, items.size());
    const bool inserts = index == items.size() || (keys.size() == 1 && operation["op"_L1] == "add"_L1);
    const QJsonValue item = afterOperation(inserts ? QJsonValue() : items.takeAt(index), keys.mid(1), operation);
    if (!item.isUndefined())
        items.insert(index, item);
    return items;
}

QStringList keysOfEither(const QJsonValue& a, const QJsonValue& b)
{
    QStringList keys = a.toObject().keys() + b.toObject().keys();
    keys.removeDuplicates();
    return keys;
}

void collectEdits(QList<FieldEdit>& fields, const FieldEdit& whole)
{
    const auto& [keys, before, after] = whole;
    if (before == after)
        return;
    if (after.isObject() && (before.isObject() || (before.isUndefined() && !after.toObject().isEmpty()))) {
        for (const QString& key : keysOfEither(before, after))
            collectEdits(fields, {keys + QStringList{key}, before[key], after[key]});
    } else if (before.isArray() && after.isArray() && before.toArray().size() == after.toArray().size()) {
        for (qsizetype index = 0; index < after.toArray().size(); ++index)
            collectEdits(fields, {keys + QStringList{QString::number(index)}, before[index], after[index]});
    } else {
        fields.append(whole);
    }
}

/// RFC 7386: null removes, and a list can only be given whole.
QJsonValue mergePatchBetween(const QJsonValue& before, const QJsonValue& after)
{
    if (!before.isObject() || !after.isObject())
        return after.isUndefined() ? QJsonValue() : after;
    QJsonObject patch;
    for (const QString& key : keysOfEither(before, after)) {
        if (before[key] != after[key])
            patch.insert(key, mergePatchBetween(before[key], after[key]));
    }
    return patch;
}

/// Empty if it would hold a secret: with a mask in its place, the patch would overwrite it.
QString yamlPatch(const ObjectRef& object, const QJsonValue& before, const QJsonValue& after)
{
    QJsonObject patch = mergePatchBetween(before, after).toObject();
    if (masked(patch) != patch)
        return {};
    QJsonObject metadata = patch.take("metadata"_L1).toObject();
    metadata["name"_L1] = object.name;
    metadata["namespace"_L1] = object.ns;
    patch["metadata"_L1] = metadata;
    patch["apiVersion"_L1] = before["apiVersion"_L1];
    patch["kind"_L1] = object.kind;
    return toYaml(patch);
}

QString adviceToEdit(const QList<FieldEdit>& fields)
{
    return u"Change %1 by hand."_s.arg(listed(textsOf(fields, &FieldEdit::path)));
}

} // namespace

QStringList keysOf(const QString& pointer)
{
    return pointer.split(u'/').mid(1).replaceInStrings(u"~1"_s, u"/"_s).replaceInStrings(u"~0"_s, u"~"_s);
}

QString FieldEdit::path() const
{
    static const QRegularExpression identifier(uR"(\A[A-Za-z_]\w*\z)"_s);
    QString text;
    for (const QString& key : keys)
        text += identifier.match(key).hasMatch() ? QString(u'.' + key) : QString(u'[' + key + u']');
    return text.mid(1);
}

QJsonValue FieldEdit::valueIn(const QJsonObject& object) const
{
    QJsonValue node = object;
    for (const QString& key : keys)
        node = node.isArray() ? node[key.toInt()] : node[key];
    return node;
}

bool FieldEdit::hasGoneBackIn(const QJsonObject& object) const
{
    const QJsonValue live = valueIn(object);
    // What was removed is back, whatever it holds now.
    return after.isUndefined() ? !live.isUndefined() : live == before;
}

bool FieldEdit::overlaps(const QStringList& otherKeys) const
{
    const qsizetype shared = std::min(keys.size(), otherKeys.size());
    return keys.first(shared) == otherKeys.first(shared);
}

ObjectEdit ObjectEdit::of(const kube::Write& write, const QJsonObject& live)
{
    QJsonValue after = live;
    for (const QJsonValue operation : write.patch.operations()) {
        if (operation["op"_L1] != "test"_L1)
            after = afterOperation(after, keysOf(operation["path"_L1].toString()), operation.toObject());
    }
    ObjectEdit edit{.object = write.target};
    collectEdits(edit.fields, {{}, live, after});

    edit.patch = yamlPatch(write.target, live, after);
    if (edit.patch.isEmpty())
        edit.whyNoPatch = u"A patch would have to repeat a secret. "_s + adviceToEdit(edit.fields);
    return edit;
}

void ObjectEdit::dropPatchIfOutdated(const QJsonObject& live)
{
    QJsonValue before = live;
    QJsonValue after = live;
    bool hasMovedOn = live["metadata"_L1]["uid"_L1].toString() != object.uid;
    for (const FieldEdit& field : std::as_const(fields)) {
        hasMovedOn |= field.valueIn(live) != field.after && !field.hasGoneBackIn(live);
        before = afterOperation(before, field.keys, {{"value", field.before}});
        after = afterOperation(after, field.keys, {{"value", field.after}});
    }
    if (patch.isEmpty() || (!hasMovedOn && yamlPatch(object, before, after) == patch))
        return;
    patch.clear();
    whyNoPatch = u"%1 %2 has changed since the fix, and its patch would undo that. "_s.arg(object.kind, object.name)
        + adviceToEdit(fields);
}

void ObjectEdit::keepIn(QJsonObject& memo) const
{
    QJsonArray changes;
    for (const FieldEdit& field : fields) {
        // Each value stands under its own key, by which the journal tells a secret.
        const auto keyed = [&](const QJsonValue& value) { return QJsonObject{{field.keys.last(), value}}; };
        changes.append(QJsonObject{{"path", QJsonArray::fromStringList(field.keys)},
                                   {"before", keyed(field.before)},
                                   {"after", keyed(field.after)}});
    }
    memo["edit"_L1] = QJsonObject{{"group", object.group}, {"kind", object.kind},      {"namespace", object.ns},
                                  {"name", object.name},   {"uid", object.uid},        {"fields", changes},
                                  {"patch", patch},        {"whyNoPatch", whyNoPatch}, {"place", place}};
}

std::optional<ObjectEdit> ObjectEdit::keptIn(const QJsonObject& memo)
{
    const QJsonValue kept = memo["edit"_L1];
    const auto text = [&kept](const char* key) { return kept[QLatin1StringView(key)].toString(); };
    ObjectEdit edit{.object = {text("kind"), text("namespace"), text("name"), text("uid"), text("group")},
                    .patch = text("patch"),
                    .whyNoPatch = text("whyNoPatch"),
                    .place = text("place")};
    const QJsonArray changes = kept["fields"_L1].toArray();
    for (const QJsonValue change : changes) {
        if (const QStringList keys = change["path"_L1].toVariant().toStringList(); !keys.isEmpty())
            edit.fields.append({keys, change["before"_L1][keys.last()], change["after"_L1][keys.last()]});
    }
    return edit.fields.isEmpty() ? std::nullopt : std::optional(edit);
}

} // namespace tidewatch
