#pragma once

#include "tests/fixtures/manifest.h"

#include <QHash>
#include <QMutex>
#include <QNetworkRequest>
#include <QSslConfiguration>
#include <QThread>

#include <functional>

class QNetworkAccessManager;

namespace tidewatch::sandbox {

using fixtures::Manifest;

struct Reply {
    int code = 0;    ///< 0 when nothing came back
    Manifest object; ///< the object, the list, or the Status of a failure
    QString request;
    QByteArray body; ///< as it came

    bool ok() const { return code >= 200 && code < 300; }
    QString message() const;
    /// The object; throws a Failure unless `ok`.
    Manifest orThrow() const;
};

struct Identity {
    QString token;
    QString userAgent; ///< up to its first slash, also the field manager
};

/// HTTPS to one API server, on a thread of its own. Any other thread may call it, and is blocked without running an
/// event loop. It shares nothing with the product's client, so that a fault there cannot hide itself.
class Connection {
public:
    Connection(QString server, const QString& caFile);
    ~Connection();

    Reply send(const Identity& who, const QByteArray& verb, const QString& path, const QByteArray& body,
               const QByteArray& contentType);
    /// Calls `onLine` for each line of an endless response, then `onEnd`, both on the connection's thread.
    void stream(const Identity& who, const QString& path, const std::function<void(const QByteArray&)>& onLine,
                const std::function<void()>& onEnd);
    /// Runs `work` on the connection's thread and waits for it. Children of its argument live until `close`.
    void runOnThread(const std::function<void(QObject* parent)>& work);
    void close();

    /// Lets a custom kind be named without its version. The first group to offer a kind keeps it.
    void learnKind(const QString& kind, const QString& apiVersion);
    /// The path of a collection, or with a name of an object. `kind` is `Pod` or `apps.pingcap.com/v1/StatefulSet`.
    QString pathOf(const QString& kind, const QString& ns, const QString& name = {}) const;

    /// What writes ask of the server for a field that it does not know. Set it before another thread writes.
    QString fieldValidation = "Strict";

private:
    QNetworkRequest requestFor(const Identity& who, const QString& path) const;

    QString m_server;
    QSslConfiguration m_tls;
    QThread m_thread;
    QObject* m_anchor;
    QNetworkAccessManager* m_network = nullptr;
    mutable QMutex m_kindsMutex;
    QHash<QString, QString> m_apiVersions;
};

/// `TiProxy` gives `tiproxies`.
QString pluralOf(const QString& kind);

} // namespace tidewatch::sandbox
