#include "core/preferences/mark_check.h"

#include "core/kube/access.h"
#include "core/kube/config_file.h"

#include <QCryptographicHash>
#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QSaveFile>

#include <algorithm>

namespace tidewatch {
namespace {

constexpr int markedClustersVersion = 1;

Result<ClustersByName> loadMarkedClusters()
{
    QFile file(markedClustersPath());
    if (!file.exists())
        return ClustersByName();
    const QJsonObject root
        = file.open(QIODevice::ReadOnly) ? QJsonDocument::fromJson(file.readAll()).object() : QJsonObject();
    const int version = root["version"_L1].toInt();
    if (version != markedClustersVersion || !root["clusters"_L1].isArray()) {
        return Error{.kind = Error::Kind::Refused,
                     .detail = u"%1 cannot be used: %2."_s.arg(file.fileName(),
                                                               version > markedClustersVersion
                                                                   ? u"a newer Tidewatch wrote it"_s
                                                                   : u"it is damaged or unreadable"_s),
                     .hint = u"It says which clusters are read-only, so nothing is written until you remove it."_s};
    }
    ClustersByName clusters;
    const QJsonArray entries = root["clusters"_L1].toArray();
    for (const QJsonValue entry : entries) {
        clusters[entry["context"_L1].toString()].append(
            {entry["server"_L1].toString(), entry["uid"_L1].toString(), entry["authority"_L1].toString()});
    }
    return clusters;
}

// If this fails, the marks still hold by name and by what the kubeconfig says.
void saveMarkedClusters(const ClustersByName& clusters)
{
    QJsonArray entries;
    for (const auto& [name, identities] : clusters.asKeyValueRange()) {
        for (const ClusterIdentity& cluster : identities) {
            entries.append(QJsonObject{
                {"context", name}, {"server", cluster.server}, {"uid", cluster.uid}, {"authority", cluster.authority}});
        }
    }
    QSaveFile file(markedClustersPath());
    if (file.open(QIODevice::WriteOnly)) {
        file.write(QJsonDocument(QJsonObject{{"version", markedClustersVersion}, {"clusters", entries}}).toJson());
        file.commit();
    }
}

/// An identity with a UID replaces the guess from the same kubeconfig entry, which may cover other clusters too.
void addIdentity(QList<ClusterIdentity>& known, const ClusterIdentity& cluster)
{
    const auto sameEntry = [&](const ClusterIdentity& other) {
        return other.server == cluster.server && other.authority == cluster.authority;
    };
    if (known.contains(cluster) || (cluster.uid.isEmpty() && std::ranges::any_of(known, sameEntry)))
        return;
    known.removeIf([&](const ClusterIdentity& other) { return other.uid.isEmpty() && sameEntry(other); });
    known.append(cluster);
}

Error markedReadOnly(const QString& who, const QString& name)
{
    return {.kind = Error::Kind::Refused,
            .detail = u"%1 is marked read-only, so nothing is sent, not even a dry run. Lift the mark of %2 in the "
                      "window, under File > Choose contexts, or in %3."_s.arg(who, name, contextMarksPath())};
}

} // namespace

QString markedClustersPath()
{
    return QFileInfo(contextMarksPath()).dir().filePath(u"marked-clusters.json"_s);
}

ClusterIdentity identityOf(const kube::Endpoint& endpoint)
{
    const kube::Material& authority = endpoint.access->authority;
    const Result<QByteArray> pem = authority.file.isEmpty() ? authority.bytes : kube::readConfigFile(authority.file);
    ClusterIdentity cluster{.server = endpoint.server};
    if (pem && !pem->isEmpty()) {
        cluster.authority
            = QString::fromLatin1(QCryptographicHash::hash(pem->simplified(), QCryptographicHash::Sha256).toHex());
    }
    return cluster;
}

MarkCheck::MarkCheck(kube::ConnectionOptions options, QString context, ClusterIdentity cluster)
    : m_options(std::move(options))
    , m_context(std::move(context))
    , m_cluster(std::move(cluster))
{
}

std::optional<Error> MarkCheck::refusal()
{
    const Result<ContextMarks> marks = loadContextMarks();
    if (!marks) {
        return Error{
            .kind = Error::Kind::Refused,
            .detail = u"%1 cannot be used: %2. %3"_s.arg(contextMarksPath(), marks.error().detail, marks.error().hint)};
    }
    const Result<ClustersByName> marked = markedClusters(*marks);
    if (marks->value(m_context).readOnly)
        return markedReadOnly(u"Context "_s + m_context, m_context);
    if (!marked)
        return marked.error();
    for (const auto& [name, clusters] : marked->asKeyValueRange()) {
        if (std::ranges::any_of(clusters, [this](const ClusterIdentity& other) { return other.isSameAs(m_cluster); }))
            return markedReadOnly(u"Context %1 leads to the same cluster as %2, which"_s.arg(m_context, name), name);
    }
    return std::nullopt;
}

void MarkCheck::remember()
{
    if (const Result<ContextMarks> marks = loadContextMarks())
        std::ignore = markedClusters(*marks);
}

Result<ClustersByName> MarkCheck::markedClusters(const ContextMarks& marks)
{
    const Result<ClustersByName> stored = loadMarkedClusters();
    ClustersByName marked;
    for (const auto& [name, mark] : marks.asKeyValueRange()) {
        if (!mark.readOnly)
            continue;
        if (!stored)
            return stored.error();
        QList<ClusterIdentity> known = stored->value(name);
        for (const ClusterIdentity& cluster : clustersCalled(name))
            addIdentity(known, cluster);
        if (!known.isEmpty())
            marked[name] = known;
    }
    if (stored && marked != *stored)
        saveMarkedClusters(marked);
    return marked;
}

QList<ClusterIdentity> MarkCheck::clustersCalled(const QString& name)
{
    if (name == m_context && m_options.server.isEmpty() && m_options.cluster.isEmpty())
        return {m_cluster};
    if (!m_resolved.contains(name)) {
        QList<ClusterIdentity>& clusters = m_resolved[name];
        // With --kubeconfig, the marked name may be only in the usual one.
        for (const QString& kubeconfig : {m_options.kubeconfig, QString()}) {
            if (const auto endpoint = kube::resolveEndpoint({.kubeconfig = kubeconfig, .context = name}))
                clusters.append(identityOf(*endpoint));
        }
    }
    return m_resolved.value(name);
}

} // namespace tidewatch
