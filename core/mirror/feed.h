#pragma once

#include "core/kube/reflector.h"
#include "core/mirror/store.h"

namespace tidewatch {

/// Keeps one resource in one namespace, or in all, flowing into a store, and says there how fresh it is.
class Feed : private kube::CollectionSink {
public:
    /// `changed` runs after anything that touched the store. It must not destroy the feed.
    Feed(kube::Client& client, Store& store, const Resource& resource, kube::ApiResource served, QString ns,
         std::function<void()> changed);

    /// Until then it counts as loading.
    void start(kube::Follow follow);

    const Resource& resource() const { return m_resource; }
    const kube::ApiResource& served() const { return m_served; }
    const QString& ns() const { return m_ns; }
    Coverage::State state() const { return m_coverage.state; }
    bool isStarted() const { return m_reflector != nullptr; }
    bool isLoading() const { return state() == Coverage::State::Missing && !m_error; }
    /// The items so far of the latest list.
    qsizetype listed() const { return m_listed; }
    const std::optional<Error>& error() const { return m_error; }

private:
    void listStarted() override;
    void listItem(const JsonView& object) override;
    void listFinished() override;
    void watchEvent(Event event, const JsonView& object) override;
    void interrupted(const Error& cause) override;
    void resumed() override;
    void polling() override;

    void becomeLive();
    void publishCoverage();

    kube::Client& m_client;
    Store& m_store;
    const Resource& m_resource;
    kube::ApiResource m_served;
    QString m_ns;
    std::function<void()> m_changed;
    QList<ObjectPtr> m_staged;
    qsizetype m_listed = 0;
    Coverage m_coverage;
    std::optional<Error> m_error;
    kube::CallPtr m_reflector;
};

} // namespace tidewatch
