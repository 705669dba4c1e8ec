#include "tests/sandbox/sandbox.h"

#include <QUuid>

namespace tidewatch::sandbox {
namespace {

QString accountUser(const QString& name)
{
    return "system:serviceaccount:default:" + name;
}

} // namespace

QJsonObject allow(const QStringList& verbs, const QStringList& resources, const QStringList& groups)
{
    return {{"verbs", QJsonArray::fromStringList(verbs)},
            {"resources", QJsonArray::fromStringList(resources)},
            {"apiGroups", QJsonArray::fromStringList(groups)}};
}

Login Sandbox::addUser(const QString& name, const QJsonArray& rules, const QStringList& namespaces)
{
    const Manifest account("v1", "ServiceAccount", "default", name);
    if (api().get(account).isEmpty())
        api().create(account).orThrow();
    for (const QString& ns : namespaces.isEmpty() ? QStringList{QString()} : namespaces)
        grant(name, rules, ns);
    const QByteArray request
        = R"({"apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest", "spec": {"expirationSeconds": 86400}})";
    const QString token = api().send("POST", api().pathOf(account) + "/token", request).orThrow().text("status.token");
    await("the token of " + name, [&] { return apiWithToken(token).send("GET", "/api").ok(); });
    return {accountUser(name), token, writeKubeconfig(name + ".kubeconfig", name, token)};
}

void Sandbox::grant(const QString& name, const QJsonArray& rules, const QString& ns)
{
    // The server applies roles a moment after it stores them. A right that is new each time shows when it has.
    const QString proof = "proof-" + QUuid::createUuid().toString(QUuid::Id128);
    const QString group = "rbac.authorization.k8s.io";
    const QString kind = ns.isEmpty() ? "ClusterRole" : "Role";
    const Manifest role = Manifest(group + "/v1", kind, ns, "sandbox-" + name)
                              .set("rules", rules)
                              .append("rules", allow({"get"}, {proof}, {"example.com"}));
    if (api().get(role).isEmpty()) {
        Manifest binding(group + "/v1", kind + "Binding", ns, role.name());
        binding.set("roleRef", QJsonObject{{"apiGroup", group}, {"kind", kind}, {"name", role.name()}})
            .append("subjects", QJsonObject{{"kind", "User"}, {"name", accountUser(name)}});
        create({role, binding}).orThrow();
    } else {
        api().patch(role, Manifest().set("rules", role.at("rules"))).orThrow();
    }

    Manifest review(QJsonObject{{"apiVersion", "authorization.k8s.io/v1"}, {"kind", "SubjectAccessReview"}});
    review.set("spec.user", accountUser(name))
        .set("spec.resourceAttributes",
             QJsonObject{{"verb", "get"}, {"group", "example.com"}, {"resource", proof}, {"namespace", ns}});
    await("the rights of " + name, [&] { return api().create(review).orThrow().flag("status.allowed"); });
}

CertificateFiles Sandbox::clientCertificate(const QString& user) const
{
    return m_plane->issueCertificate("client-" + user, "/O=system:masters/CN=" + user, {"extendedKeyUsage=clientAuth"});
}

QString Sandbox::writeKubeconfig(const QString& fileName, const QString& user, const QString& token) const
{
    const QString text = QString(R"(apiVersion: v1
kind: Config
current-context: sandbox
clusters:
- name: sandbox
  cluster:
    server: %1
    certificate-authority-data: %2
contexts:
- name: sandbox
  context:
    cluster: sandbox
    user: %3
users:
- name: %3
  user:
    token: %4
)");
    return m_plane->writeFile(
        fileName, text.arg(server(), QString::fromLatin1(contentOf(caFile()).toBase64()), user, token).toUtf8());
}

} // namespace tidewatch::sandbox
