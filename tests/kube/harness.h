#pragma once

#include "core/kube/reflector.h"
#include "tests/kube/scratch.h"
#include "tests/sandbox/proxy/fault_proxy.h"
#include "tests/sandbox/proxy/relay.h"
#include "tests/sandbox/sandbox.h"

namespace tidewatch::testing {

inline const kube::ApiResource configMaps{"", "v1", "configmaps", "ConfigMap"};

/// Pauses are short. Limits stay long, so that a slow machine never passes for a dead server.
kube::Timings quickTimings();

/// A sandbox without controllers or definitions, and ways to reach it.
class TestServer : public sandbox::Sandbox {
public:
    sandbox::Outcome startBare(sandbox::Options options = {});

    int port() const { return QUrl(server()).port(); }
    /// The fields of a kubeconfig's cluster: this server, or a relay to it.
    QString cluster(int relayPort = 0) const;
    kube::Endpoint endpoint(int relayPort = 0) const;
    /// For a gateway over plain HTTP that logs in by itself.
    sandbox::FaultProxy::Options gateway() const { return {port(), token().toUtf8()}; }

    /// Creates or changes a ConfigMap, and its namespace.
    void put(const QString& ns, const QString& name, const QString& value = {}) const;
    void erase(const QString& ns, const QString& name) const;
    /// In the form of Store::objects.
    QMap<QString, QString> freshList(const QString& ns) const;
};

/// Throws if it cannot be resolved.
kube::Endpoint endpointOf(const QString& cluster, const QString& user = {});
kube::Endpoint endpointOf(const sandbox::FaultProxy& proxy);

/// Sends them all at once, and waits.
QList<Result<kube::Response>> askAll(kube::Client& client, const QList<kube::Request>& requests);
Result<kube::Response> ask(kube::Client& client, const kube::Request& request);
/// "200", or the error's message and hint.
QString outcomeText(const Result<kube::Response>& response);

/// Follows the ConfigMaps of a namespace, or another collection.
class Store : public kube::CollectionSink {
public:
    Store(kube::Client& client, const QString& ns, kube::Follow follow = kube::Follow::Watch);
    Store(kube::Client& client, const kube::Collection& collection, kube::Follow follow = kube::Follow::Watch);

    QMap<QString, QString> objects; ///< name to "uid/resourceVersion"
    bool live = false;
    bool polled = false;
    int lists = 0;
    int events = 0;
    QList<Error> interruptions;

    void listStarted() override { m_staged.clear(); }
    void listItem(const JsonView& object) override;
    void listFinished() override;
    void watchEvent(Event event, const JsonView& object) override;
    void interrupted(const Error& cause) override;
    void resumed() override;
    void polling() override { polled = true; }

private:
    QMap<QString, QString> m_staged;
    kube::CallPtr m_call;
};

} // namespace tidewatch::testing

/// Fails the test unless the text holds the part, and shows the text.
#define TIDEWATCH_VERIFY_CONTAINS(text, part)                                                                          \
    do {                                                                                                               \
        const QString& wholeText = (text);                                                                             \
        QVERIFY2(wholeText.contains(part), qPrintable(wholeText));                                                     \
    } while (false)
