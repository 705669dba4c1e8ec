#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/io/yaml_writer.h"
#include "core/rules/services/verdicts.h"

#include <QJsonArray>

namespace tidewatch::services {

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
    StringMap declared = inspection.baseline->desired.annotations;
    // A mask in a manifest would be applied in place of its secret.
    QString leftOut;
    for (const QString& key : declared.keys()) {
        const QString path = Field{Field::Group::Annotation, key}.path();
        if (holdsMask(maskedAt(path, declared.value(key)).toString())) {
            declared.remove(key);
            leftOut += u"# The annotation %1 holds a secret. Copy it from the present Service.\n"_s.arg(printable(key));
        }
    }
    if (!declared.isEmpty())
        metadata["annotations"_L1] = toJsonObject(declared);

    return leftOut
        + toYaml(QJsonObject{{"apiVersion", "v1"}, {"kind", "Service"}, {"metadata", metadata}, {"spec", spec}});
}

} // namespace tidewatch::services
