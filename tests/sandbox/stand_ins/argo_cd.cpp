#include "tests/sandbox/stand_in.h"

#include <QJsonDocument>

#include <yaml-cpp/yaml.h>

#include <algorithm>

namespace tidewatch::sandbox {
namespace {

QJsonValue committedValue(const YAML::Node& node)
{
    if (node.IsMap()) {
        QJsonObject members;
        for (const auto& member : node)
            members.insert(QString::fromStdString(member.first.Scalar()), committedValue(member.second));
        return members;
    }
    if (node.IsSequence()) {
        QJsonArray items;
        for (const YAML::Node& item : node)
            items.append(committedValue(item));
        return items;
    }
    if (!node.IsScalar())
        return {};
    const QByteArray text = QByteArray::fromStdString(node.Scalar());
    const QJsonArray typed = node.Tag() == "!" ? QJsonArray() : QJsonDocument::fromJson('[' + text + ']').array();
    return typed.size() == 1 ? typed.first() : QJsonValue(QString::fromUtf8(text));
}

/// A null stays, so that what Git no longer has is pruned.
QJsonValue overlaid(const QJsonValue& earlier, const QJsonValue& later)
{
    if (!earlier.isObject() || !later.isObject())
        return later;
    QJsonObject both = earlier.toObject();
    for (const QString& key : later.toObject().keys())
        both.insert(key, overlaid(earlier[key], later[key]));
    return both;
}

bool hasDrifted(const QJsonValue& live, const QJsonValue& declared)
{
    if (!declared.isObject())
        return declared.isNull() ? !live.isUndefined() : live != declared;
    return std::ranges::any_of(declared.toObject().keys(),
                               [&](const QString& key) { return hasDrifted(live[key], declared[key]); });
}

/// Argo CD with self-heal. Its repository is the ConfigMaps of the namespace that an Application's path names: each
/// holds a YAML merge patch, and they are applied in the order of their creation. Like the real one, it corrects only
/// the fields that are declared.
class ArgoCd : public StandIn {
public:
    void sync(Pass& pass) override
    {
        if (!pass.isResync)
            return;
        for (const Manifest& application : pass.cache.all("argoproj.io/v1alpha1/Application")) {
            if (application.flag("spec.syncPolicy.automated.selfHeal"))
                pass.attempt([&] { heal(pass, application); });
        }
    }

private:
    static void heal(Pass& pass, const Manifest& application)
    {
        QList<Manifest> commits = pass.api.list("ConfigMap", application.text("spec.source.path"));
        std::ranges::sort(commits, {}, [](const Manifest& commit) { return commit.resourceVersion().toLongLong(); });
        QMap<QString, QJsonValue> declared;
        for (const Manifest& commit : std::as_const(commits)) {
            const QJsonObject files = commit.map("data");
            for (const QJsonValue file : files) {
                const Manifest patch = parse(file.toString());
                if (!patch.kind().isEmpty())
                    declared[pass.api.pathOf(patch)] = overlaid(declared[pass.api.pathOf(patch)], patch.json());
            }
        }
        for (const QJsonValue& object : std::as_const(declared)) {
            if (const Manifest live = pass.api.get(object.toObject());
                !live.isEmpty() && hasDrifted(live.json(), object))
                pass.api.patch(live, object.toObject()).orThrow();
        }
    }

    static Manifest parse(const QString& yaml)
    {
        try {
            return committedValue(YAML::Load(yaml.toStdString())).toObject();
        } catch (const YAML::Exception& error) {
            throw Failure(QString("A commit is not YAML: ") + error.what());
        }
    }
};

const bool argoCdRegistered
    = registerStandIn<ArgoCd>({.name = "argo-cd",
                               .user = "system:serviceaccount:argocd:argocd-application-controller",
                               .userAgent = "argocd-controller/v3.5.1",
                               .periodic = true});

} // namespace
} // namespace tidewatch::sandbox
