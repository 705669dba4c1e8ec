#include "core/rules/services/applied.h"

#include <QJsonDocument>

namespace tidewatch::services {

Result<std::shared_ptr<Baseline>> kubectlBaseline(const Service& service)
{
    const QString key = u"kubectl.kubernetes.io/last-applied-configuration"_s;
    if (!service.annotations.contains(key))
        return std::shared_ptr<Baseline>();

    const QJsonDocument manifest = QJsonDocument::fromJson(service.annotations.value(key).toUtf8());
    if (!manifest.isObject())
        return Error{Error::Kind::Input, {}, u"Its annotation from kubectl apply is not a JSON object."_s};
    // Operators copy annotations from their own resource.
    if (manifest["kind"_L1] != "Service"_L1 || manifest["metadata"_L1]["name"_L1] != service.name)
        return Error{Error::Kind::Input, {}, u"Its annotation from kubectl apply describes another object."_s};

    const Shape applied = Shape::of(manifest.object());
    return std::make_shared<Baseline>(Baseline{.source = Baseline::Source::Kubectl,
                                               .title = u"the last kubectl apply"_s,
                                               .desired = applied,
                                               .lastApplied = applied});
}

} // namespace tidewatch::services
