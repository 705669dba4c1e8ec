#include "core/io/yaml_writer.h"

#include "core/base/literals.h"

#include <QJsonArray>
#include <QJsonObject>
#include <QRegularExpression>
#include <QVariant>

#include <yaml-cpp/yaml.h>

namespace tidewatch {
namespace {

void emitText(YAML::Emitter& out, const QString& text)
{
    // The emitter quotes for syntax alone, and would let "true", "8080" or a date change its type.
    static const QRegularExpression misread(
        uR"(^(y|n|yes|no|on|off|true|false|<<|[-+]?\.(inf|nan)|[-+.\d][-+.:_\da-fotxz ]*)$)"_s,
        QRegularExpression::CaseInsensitiveOption);
    if (misread.match(text).hasMatch())
        out << YAML::DoubleQuoted;
    out << text.toStdString();
}

void emitValue(YAML::Emitter& out, const QJsonValue& value)
{
    if (value.isObject()) {
        const QJsonObject members = value.toObject();
        out << (members.isEmpty() ? YAML::Flow : YAML::Block) << YAML::BeginMap;
        for (auto member = members.begin(); member != members.end(); ++member) {
            emitText(out, member.key());
            emitValue(out, member.value());
        }
        out << YAML::EndMap;
    } else if (value.isArray()) {
        const QJsonArray items = value.toArray();
        out << (items.isEmpty() ? YAML::Flow : YAML::Block) << YAML::BeginSeq;
        for (const QJsonValue item : items)
            emitValue(out, item);
        out << YAML::EndSeq;
    } else if (value.isString()) {
        emitText(out, value.toString());
    } else if (value.isBool() || value.isDouble()) {
        out << value.toVariant().toString().toStdString();
    } else {
        out << YAML::Null;
    }
}

} // namespace

QString toYaml(const QJsonValue& value)
{
    YAML::Emitter out;
    out.SetNullFormat(YAML::LowerNull);
    emitValue(out, value);
    return QString::fromUtf8(out.c_str()) + u'\n';
}

} // namespace tidewatch
