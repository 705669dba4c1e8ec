#pragma once

#include "core/base/result.h"
#include "core/base/time.h"

#include <QList>
#include <QStringList>

#include <functional>

namespace tidewatch::kube {

enum class Method { Get, Post, Put, Patch, Delete };

const char* methodName(Method method);

struct Request {
    Method method = Method::Get;
    QString path; ///< from collectionPath() or objectPath(): already encoded
    QList<std::pair<QString, QString>> query;
    QByteArray contentType;
    QByteArray body;
    bool metadataOnly = false; ///< for a list: the items need hold nothing else
    QString doing;             ///< for errors: "listing pods in db"
    /// The sender has just checked guards. Sooner than leave late, the request fails as Throttled, unapplied.
    bool guarded = false;
    /// Optional. Asked before each attempt, since a login or throttling can hold a request for minutes.
    std::function<std::optional<Error>()> veto;
    /// The API server passes it on to a kubelet or a Service, whose codes, redirects and clock say nothing of its own.
    bool relayed = false;
    Duration deadline{};   ///< from its leaving; zero for the client's own limit
    qsizetype largest = 0; ///< of the answer; zero for the client's own limit
    bool headOnly = false; ///< a larger answer is cut there, and is no failure

    /// "PATCH /api/v1/persistentvolumes/pv-1?dryRun=All"
    QString line() const;
    /// The path and the encoded query.
    QString target() const;
    /// Whether the server will treat it as one: it reads a DELETE's options from the body, if there is a body.
    bool isDryRun() const;
    bool changesCluster() const { return method != Method::Get && !isDryRun(); }
};

struct Response {
    int code = 0;
    QByteArray body;
    QStringList warnings;
};

/// A resource as one server serves it.
struct ApiResource {
    QString group;
    QString version;
    QString plural;
    QString kind;
    bool namespaced = true;

    QString apiVersion() const { return group.isEmpty() ? version : group + u'/' + version; }
    friend bool operator==(const ApiResource&, const ApiResource&) = default;
};

/// An empty `ns` means all namespaces.
QString collectionPath(const ApiResource& resource, const QString& ns);
/// Refuses a name that would address something else: with an empty one, a DELETE takes the whole collection.
Result<QString> objectPath(const ApiResource& resource, const QString& ns, const QString& name);

} // namespace tidewatch::kube
