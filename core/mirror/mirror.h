#pragma once

#include "core/kube/discovery.h"
#include "core/mirror/feed.h"

#include <QTimer>

namespace tidewatch {

/// Finds out what a server serves, and keeps a store in step with it. Resources may come and go meanwhile.
class Mirror : public QObject {
    Q_OBJECT
public:
    struct Options {
        QStringList namespaces;    ///< empty for all
        QString fallbackNamespace; ///< read instead, where all namespaces are forbidden
        kube::Follow follow = kube::Follow::Watch;
        StoreTap* tap = nullptr;        ///< must outlive the mirror
        bool sparesConnections = false; ///< over HTTP/1.1 the lists take turns, which saves a handshake for each
        bool guardsWrite = false;       ///< no kind counts as quiet
        const Mirror* elder = nullptr;  ///< its long lists of cluster-scoped kinds are taken over, and not read again
    };

    Mirror(kube::Client& client, const Catalogue& catalogue, Options options);

    Store& store() { return m_store; }
    const Snapshot& snapshot() const { return m_store.snapshot(); }
    const std::vector<std::unique_ptr<Feed>>& feeds() const { return m_feeds; }
    /// Named as "configmaps" or "widgets.example.com".
    void setOtherResources(const QStringList& names);

    const QString& serverVersion() const { return m_discovery.serverVersion; }
    bool isDiscovered() const { return m_discovered; }
    /// The resources whose first list has neither arrived nor failed.
    QStringList loading() const;
    /// Whether the databases' own resources are among them.
    bool isLoadingClusters() const;
    /// How many objects the lists have brought, by resource.
    QMap<QString, qsizetype> listed() const;
    /// Set while nothing has been read at all.
    std::optional<Error> failure() const;
    /// Set while something that was read is no longer followed.
    std::optional<Error> staleness() const;

signals:
    void changed();
    void otherResourceRefused(const QString& name, const QString& reason);

private:
    void discover();
    QStringList unsettledGroups() const;
    void discovered(const Result<kube::Discovery>& result, const std::optional<QStringList>& onlyGroups);
    void resolveOtherResources();
    void follow(const Resource& resource);
    void startDueFeeds();
    void start(Feed& feed) const;
    void addFeed(const Resource& resource, const kube::ApiResource& served, const QString& ns);
    void stopFeeds(const Resource& resource, const Coverage& coverage);
    void adjustFallbacks();
    const Feed* feedOf(const Resource& resource, const std::optional<QString>& ns = {}) const;

    kube::Client& m_client;
    Options m_options;
    Store m_store;
    kube::Discovery m_discovery;
    bool m_discovered = false;
    int m_partialDiscoveries = 0;
    std::optional<Error> m_discoveryError;
    QStringList m_otherNames;
    QList<const Resource*> m_others;
    std::vector<std::unique_ptr<Feed>> m_feeds;
    QTimer m_rediscovery;
    QTimer m_feedsChanged;
    kube::CallPtr m_discovering;
};

} // namespace tidewatch
