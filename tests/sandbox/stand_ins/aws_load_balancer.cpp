#include "tests/fixtures/kubernetes.h"
#include "tests/sandbox/stand_ins/conventions.h"
#include "tests/sandbox/stand_ins/objects.h"

#include <QJsonDocument>
#include <QNetworkProxy>
#include <QSslKey>
#include <QSslServer>
#include <QSslSocket>

namespace tidewatch::sandbox {
namespace {

QByteArray admissionAnswer(const Manifest& review)
{
    Manifest answer(QJsonObject{{"apiVersion", "admission.k8s.io/v1"}, {"kind", "AdmissionReview"}});
    answer.set("response.uid", review.at("request.uid")).set("response.allowed", true);
    if (review.text("request.object.spec.type") == "LoadBalancer"
        && !review.has("request.object.spec.loadBalancerClass")) {
        const QJsonObject operation{
            {"op", "add"}, {"path", "/spec/loadBalancerClass"}, {"value", awsLoadBalancerClass}};
        answer.set("response.patchType", "JSONPatch")
            .set("response.patch", QString::fromLatin1(QJsonDocument(QJsonArray{operation}).toJson().toBase64()));
    }
    return answer.bytes();
}

// The request is whole once its body parses.
void answerOnceWhole(QTcpSocket* socket)
{
    const QByteArray request = socket->peek(socket->bytesAvailable());
    const Manifest review = QJsonDocument::fromJson(request.mid(request.indexOf("\r\n\r\n"))).object();
    if (review.isEmpty())
        return;
    const QByteArray body = admissionAnswer(review);
    socket->write("HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nConnection: close\r\nContent-Length: "
                  + QByteArray::number(body.size()) + "\r\n\r\n" + body);
    socket->disconnectFromHost();
}

// Returns the port.
quint16 serveWebhook(QObject* parent, const QSslConfiguration& tls)
{
    auto* server = new QSslServer(parent);
    server->setProxy(QNetworkProxy::NoProxy);
    server->setSslConfiguration(tls);
    server->setHandshakeTimeout(int(std::chrono::milliseconds(patience).count()));
    QObject::connect(server, &QTcpServer::pendingConnectionAvailable, server, [server] {
        QTcpSocket* socket = server->nextPendingConnection();
        QObject::connect(socket, &QTcpSocket::readyRead, socket, [socket] { answerOnceWhole(socket); });
        QObject::connect(socket, &QTcpSocket::disconnected, socket, &QObject::deleteLater);
    });
    server->listen(QHostAddress::LocalHost);
    return server->serverPort();
}

void installWebhook(Pass& pass)
{
    const CertificateFiles files = pass.plane.serverCertificate();
    QSslConfiguration tls;
    tls.setLocalCertificate(QSslCertificate(contentOf(files.certificate)));
    tls.setPrivateKey(QSslKey(contentOf(files.key), QSsl::Ec));
    tls.setPeerVerifyMode(QSslSocket::VerifyNone);
    quint16 port = 0;
    pass.connection.runOnThread([&](QObject* parent) { port = serveWebhook(parent, tls); });

    Manifest hook = fixtures::jsonObject(R"({"name": "mservice.elbv2.k8s.aws", "admissionReviewVersions": ["v1"],
        "sideEffects": "None", "timeoutSeconds": 30,
        "rules": [{"operations": ["CREATE"], "apiGroups": [""], "apiVersions": ["v1"], "resources": ["services"]}]})");
    hook.merge("namespaceSelector.matchLabels", {{loadBalancerLabel, "aws"}})
        .set("clientConfig.url", "https://127.0.0.1:" + QString::number(port))
        .set("clientConfig.caBundle", QString::fromLatin1(contentOf(pass.plane.caFile()).toBase64()));
    Manifest configuration("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", {},
                           "aws-load-balancer-webhook");
    pass.api.create(configuration.append("webhooks", hook.json())).orThrow();

    pass.api.create(fixtures::namespaceNamed("aws-system").label(loadBalancerLabel, "aws")).orThrow();
    const QByteArray trial = fixtures::declaredService("aws-system", "trial")
                                 .set("spec.type", "LoadBalancer")
                                 .remove("metadata.resourceVersion")
                                 .bytes();
    await("the server to call the webhook", [&] {
        return pass.api.send("POST", "/api/v1/namespaces/aws-system/services?dryRun=All", trial)
            .object.has("spec.loadBalancerClass");
    });
}

/// A real mutating webhook that sets the class of each new LoadBalancer Service, and a controller that gives it a name.
class AwsLoadBalancer : public StandIn {
public:
    void sync(Pass& pass) override
    {
        if (!m_installed)
            installWebhook(pass);
        m_installed = true;
        for (const Manifest& service : pass.cache.all("Service")) {
            if (service.text("spec.loadBalancerClass") != awsLoadBalancerClass
                || service.has("status.loadBalancer.ingress[0]"))
                continue;
            const QJsonObject status
                = Manifest().set("loadBalancer.ingress[0].hostname", service.name() + ".elb.example.com").json();
            pass.attempt([&] { pass.api.patchStatus(service, status).orThrow(); });
        }
    }

private:
    bool m_installed = false;
};

const bool awsLoadBalancerRegistered
    = registerStandIn<AwsLoadBalancer>({.name = "aws-load-balancer",
                                        .user = "system:serviceaccount:kube-system:aws-load-balancer-controller",
                                        .userAgent = "controller/v0.0.0 (linux/amd64) kubernetes/$Format",
                                        .wakesOn = {"Service"}});

} // namespace
} // namespace tidewatch::sandbox
