#include "core/replay/reducer.h"

#include "core/mirror/object.h"

#include <QRegularExpression>

#include <algorithm>

namespace tidewatch::replay {
namespace {

constexpr std::string_view kubectlManifestKey = "kubectl.kubernetes.io/last-applied-configuration";

/// Under these, even names and numbers may tell too much. `images` is a node's, and merely long.
bool isWithheldWhole(std::string_view name)
{
    static constexpr std::string_view names[]
        = {"env",    "envFrom", "envs",      "vars",       "command",     "args",
           "config", "configs", "variables", "parameters", "httpHeaders", "images"};
    return std::ranges::find(names, name) != std::end(names);
}

/// The rules compare all annotations of a Service. But a file or the copy of another object is left out there too, as
/// it is everywhere else.
bool isEmbeddedDocument(const JsonView& annotation)
{
    static const QRegularExpression document(
        uR"x(\n.|"(env|envFrom|command|args|config)"|^\s*\{.*"(spec|template|containers)")x"_s,
        QRegularExpression::CaseInsensitiveOption);
    return document.match(annotation.text()).hasMatch();
}

bool isSecretNumber(const JsonView& value, std::string_view key)
{
    const qint64 number = value.integer();
    return number != 0 && maskedAt(QUtf8StringView(key).toString(), number).isString();
}

void writeQuoted(QByteArray& out, QByteArrayView text)
{
    out += '"';
    for (const char byte : text) {
        if (byte == '"' || byte == '\\')
            out += '\\';
        if (uchar(byte) >= ' ')
            out += byte;
        else
            out += "\\u00" + QByteArray(1, byte).toHex();
    }
    out += '"';
}

template <typename WriteValue>
void writeMembers(QByteArray& out, const QList<JsonView::Member>& members, WriteValue writeValue)
{
    out += '{';
    for (const JsonView::Member& member : members) {
        if (&member != members.constData())
            out += ',';
        writeQuoted(out, member.utf8);
        out += ':';
        writeValue(member);
    }
    out += '}';
}

template <typename WriteItem>
void writeItems(QByteArray& out, const QList<JsonView>& items, WriteItem writeItem)
{
    out += '[';
    for (const JsonView& item : items) {
        if (&item != items.constData())
            out += ',';
        writeItem(item);
    }
    out += ']';
}

} // namespace

QByteArray Reducer::reduce(Kind kind, const JsonView& object)
{
    const Kind outer = std::exchange(m_kind, kind);
    if (!m_kept.contains(kind))
        m_kept[kind] = keptFieldsOf(kind);
    QByteArray out;
    write(out, object, &m_kept.at(kind), {});
    m_kind = outer;
    return out;
}

// Each write of a timestamp is bookkeeping, which the churn rule has to see.
void Reducer::write(QByteArray& out, const JsonView& value, const KeptFields* kept, std::string_view key)
{
    if (value.isObject())
        writeMembers(out, value.members(), [&](const JsonView::Member& member) { writeMember(out, member, kept); });
    else if (value.isArray())
        writeItems(out, value.items(), [&](const JsonView& item) { write(out, item, kept, key); });
    else if (!value.isString())
        out += isSecretNumber(value, key) ? digest(value.toBytes()) : value.toBytes();
    else if (value.utf8().empty() || value.time())
        writeQuoted(out, value.utf8());
    else if (kept && kept->whole)
        writeKept(out, value, key);
    else
        out += digest(value.utf8());
}

void Reducer::writeMember(QByteArray& out, const JsonView::Member& member, const KeptFields* parent)
{
    const KeptFields* kept = parent ? parent->member(member.utf8) : nullptr;
    const bool ofMetadata = parent == m_kept.at(m_kind).member("metadata");
    if (member.utf8 == "annotations" && member.value.isObject() && (kept || ofMetadata))
        writeAnnotations(out, member.value, kept != nullptr);
    else if (member.utf8 == "managedFields" && ofMetadata)
        writeManagedFields(out, member.value);
    else if (kept || !isWithheldWhole(member.utf8))
        write(out, member.value, kept, member.utf8);
    else
        writeWithheld(out, member);
}

void Reducer::writeWithheld(QByteArray& out, const JsonView::Member& member) const
{
    const QString mask = m_masker.maskOf(member.value.toBytes());
    const QJsonValue excerpt = m_kind->excerpt ? m_kind->excerpt(member.utf8, member.value, mask) : QJsonValue();
    out += toCompactJson(excerpt.isNull() ? mask : excerpt);
}

// What an owner declares for its Service is treated as on the Service itself, so that the two still compare equal.
void Reducer::writeAnnotations(QByteArray& out, const JsonView& annotations, bool ofService)
{
    writeMembers(out, annotations.members(), [&](const JsonView::Member& annotation) {
        if (ofService)
            writeServiceAnnotation(out, annotation);
        else if (isReadAnnotation(m_catalogue, annotation.utf8))
            writeKept(out, annotation.value, annotation.utf8);
        else
            write(out, annotation.value, nullptr, annotation.utf8);
    });
}

void Reducer::writeServiceAnnotation(QByteArray& out, const JsonView::Member& annotation)
{
    const std::string_view text = annotation.value.utf8();
    const bool ofKubectl = annotation.utf8 == kubectlManifestKey;
    if (isLastApplied(annotation.key()) && m_manifestDepth < 2) {
        // An operator's may hold the spec alone. Operators also copy both from other objects.
        JsonParser parser;
        const Result<JsonView> manifest = parser.parse(text);
        if (manifest && !ofKubectl && (*manifest)["ports"] && !(*manifest)["template"])
            return writeKept(out, annotation.value, {});
        if (manifest && manifest->isObject()) {
            ++m_manifestDepth;
            const Kind kind = (*manifest)["kind"].utf8() == "Service" ? Kind::Service : Kind::Other;
            writeQuoted(out, QByteArray(reduce(kind, *manifest) + (text.ends_with('\n') ? "\n" : "")));
            --m_manifestDepth;
            return;
        }
    }
    if (isEmbeddedDocument(annotation.value))
        out += digest(text);
    else
        writeKept(out, annotation.value, annotation.utf8);
}

void Reducer::writeManagedFields(QByteArray& out, const JsonView& entries) const
{
    writeItems(out, entries.items(), [&](const JsonView& entry) {
        writeMembers(out, entry.members(), [&](const JsonView::Member& member) {
            if (member.value.isString())
                writeQuoted(out, member.value.utf8());
            else
                writeFieldSet(out, member.value);
        });
    });
}

// The key of a list's item spells out values, such as the name of a variable. Only those of a Service's ports are read.
void Reducer::writeFieldSet(QByteArray& out, const JsonView& fields) const
{
    QList<JsonView::Member> members = fields.members();
    members.removeIf([this](const JsonView::Member& member) {
        return member.utf8 != "." && !member.utf8.starts_with("f:")
            && !(m_kind == Kind::Service && member.utf8.starts_with(R"(k:{"port":)"));
    });
    writeMembers(out, members, [&](const JsonView::Member& member) {
        writeFieldSet(out, member.utf8 != "." && isWithheldWhole(member.utf8.substr(2)) ? JsonView() : member.value);
    });
}

void Reducer::writeKept(QByteArray& out, const JsonView& text, std::string_view key) const
{
    writeQuoted(out, m_masker.text(text.text(), QUtf8StringView(key).toString()).toUtf8());
}

QByteArray Reducer::digest(QByteArrayView bytes) const
{
    return '"' + m_masker.maskOf(bytes).toLatin1() + '"';
}

} // namespace tidewatch::replay
