#include "core/rules/services/verdicts.h"

#include <QJsonArray>

#include <yaml-cpp/yaml.h>

namespace tidewatch::services {
namespace {

void writeManifestValue(YAML::Emitter& out, const QJsonValue& value)
{
    if (value.isObject()) {
        const QJsonObject members = value.toObject();
        out << YAML::BeginMap;
        for (auto member = members.begin(); member != members.end(); ++member) {
            out << YAML::Key << member.key().toStdString() << YAML::Value;
            writeManifestValue(out, member.value());
        }
        out << YAML::EndMap;
    } else if (value.isArray()) {
        out << YAML::BeginSeq;
        for (const QJsonValue item : value.toArray())
            writeManifestValue(out, item);
        out << YAML::EndSeq;
    } else if (value.isString()) {
        // Unquoted, an annotation such as "true" would not stay a string.
        out << YAML::DoubleQuoted << value.toString().toStdString();
    } else if (value.isBool()) {
        out << value.toBool();
    } else {
        out << value.toInt();
    }
}

} // namespace

QString separateManifest(const Inspection& inspection)
{
    const QJsonObject& live = inspection.live.spec;
    QJsonObject spec;
    // No address or node port: the present Service still holds them.
    for (const char* name :
         {"type", "loadBalancerClass", "externalTrafficPolicy", "loadBalancerSourceRanges", "selector"})
        spec.insert(QLatin1StringView(name), live[QLatin1StringView(name)]);
    QJsonArray ports;
    for (const QJsonValue entry : live["ports"_L1].toArray()) {
        QJsonObject port = entry.toObject();
        port.remove("nodePort"_L1);
        ports.append(port);
    }
    spec["ports"_L1] = ports;

    const QLatin1StringView suffix("-external");
    constexpr qsizetype longestName = 63;
    QJsonObject metadata{{"name", inspection.service->name.left(longestName - suffix.size()) + suffix},
                         {"namespace", inspection.service->ns}};
    // These may be all that keeps the load balancer off the internet.
    if (const StringMap& declared = inspection.baseline->desired.annotations; !declared.isEmpty())
        metadata["annotations"_L1] = toJsonObject(declared);

    YAML::Emitter out;
    writeManifestValue(out,
                       QJsonObject{{"apiVersion", "v1"}, {"kind", "Service"}, {"metadata", metadata}, {"spec", spec}});
    return QString::fromUtf8(out.c_str()) + u'\n';
}

} // namespace tidewatch::services
