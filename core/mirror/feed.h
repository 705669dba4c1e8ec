#pragma once

#include "core/kube/reflector.h"
#include "core/mirror/store.h"

namespace tidewatch {

/// Keeps one resource in one namespace, or in all, flowing into a store, and says there how fresh it is.
class Feed : private kube::CollectionSink {
public:
    struct Ages {
        Duration facts;    ///< since it was last known to be current; zero while a watch follows it
        Duration list;     ///< since start()
        Duration listTook; ///< from start() to the end of its list
    };

    /// `changed` runs after anything that touched the store. It must not destroy the feed.
    /// For `quiet`, see kube::Collection.
    Feed(kube::Client& client, Store& store, const Resource& resource, kube::ApiResource served, QString ns, bool quiet,
         std::function<void()> changed);

    /// Until then it counts as loading. To call it again lists again.
    void start(kube::Follow follow);
    /// In place of start(): takes what another feed of the collection holds now, and does not follow it.
    void copyFrom(const Feed& other);

    const Resource& resource() const { return m_resource; }
    const kube::ApiResource& served() const { return m_served; }
    const QString& ns() const { return m_ns; }
    Coverage::State state() const { return m_coverage.state; }
    bool isStarted() const { return m_started; }
    bool isLoading() const { return state() == Coverage::State::Missing && !m_error; }
    /// The items so far of the latest list.
    qsizetype listed() const { return m_listed; }
    const std::optional<Error>& error() const { return m_error; }
    Ages ages() const;
    /// Whether the list that start() asked for has neither arrived nor failed.
    bool isListing() const { return m_listing; }
    /// False where watching is forbidden, or has failed.
    bool expectsWatch() const { return state() == Coverage::State::Live && !m_coverage.polled; }
    /// Counts whatever it has done to the store.
    quint64 changes() const { return m_changes; }

private:
    void listStarted() override;
    void listItem(const JsonView& object) override;
    void listFinished() override;
    void watchEvent(Event event, const JsonView& object) override;
    void interrupted(const Error& cause) override;
    void resumed() override;
    void polling() override;
    void watching(bool watched) override;

    void becomeLive();
    void publishCoverage();

    kube::Client& m_client;
    Store& m_store;
    const Resource& m_resource;
    kube::ApiResource m_served;
    QString m_ns;
    bool m_quiet;
    std::function<void()> m_changed;
    QList<ObjectPtr> m_staged;
    qsizetype m_listed = 0;
    Coverage m_coverage;
    std::optional<Error> m_error;
    kube::Stopwatch m_sinceStart;
    kube::Stopwatch m_sinceCurrent;
    Duration m_listTook{};
    bool m_started = false;
    bool m_listing = false;
    bool m_watched = false;
    quint64 m_changes = 0;
    kube::CallPtr m_reflector;
};

} // namespace tidewatch
