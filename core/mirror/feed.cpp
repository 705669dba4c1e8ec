#include "core/mirror/feed.h"

namespace tidewatch {

Feed::Feed(kube::Client& client, Store& store, const Resource& resource, kube::ApiResource served, QString ns,
           bool quiet, std::function<void()> changed)
    : m_client(client)
    , m_store(store)
    , m_resource(resource)
    , m_served(std::move(served))
    , m_ns(std::move(ns))
    , m_quiet(quiet)
    , m_changed(std::move(changed))
{
    m_store.setCoverage(m_resource, m_ns, m_coverage);
}

void Feed::start(kube::Follow follow)
{
    watching(false);
    m_sinceStart.restart();
    m_started = m_listing = true;
    const kube::Collection collection{.resource = m_served,
                                      .ns = m_resource.onlyIn.isEmpty() ? m_ns : m_resource.onlyIn,
                                      .labelSelector = m_resource.labelSelector,
                                      .fieldSelector = m_resource.fieldSelector,
                                      .quiet = m_quiet};
    m_reflector = kube::reflect(m_client, collection, follow, *this);
}

void Feed::copyFrom(const Feed& other)
{
    m_store.replace(m_resource, m_ns, other.m_store.snapshot().collection(m_resource, m_ns));
    m_started = true;
    becomeLive();
}

Feed::Ages Feed::ages() const
{
    return {m_watched ? Duration() : m_sinceCurrent.elapsed(), m_sinceStart.elapsed(), m_listTook};
}

void Feed::watching(bool watched)
{
    if (std::exchange(m_watched, watched))
        m_sinceCurrent.restart();
}

void Feed::listStarted()
{
    if (StoreTap* tap = m_store.tap())
        tap->listStarted(m_resource, m_ns);
    m_staged.clear();
}

void Feed::listItem(const JsonView& object)
{
    if (StoreTap* tap = m_store.tap())
        tap->listItem(m_resource, m_ns, object);
    m_staged.append(m_store.listed(m_resource, object));
    m_listed = m_staged.size();
    if (isLoading())
        m_changed();
}

void Feed::listFinished()
{
    m_store.replace(m_resource, m_ns, std::exchange(m_staged, {}));
    if (std::exchange(m_listing, false)) {
        m_listTook = m_sinceStart.elapsed();
        m_sinceCurrent = m_sinceStart;
    }
    becomeLive();
}

void Feed::watchEvent(Event event, const JsonView& object)
{
    if (event == Event::Deleted)
        m_store.deleted(m_resource, object);
    else
        m_store.changed(m_resource, object, m_client.serverNow());

    ++m_changes;
    m_changed();
}

void Feed::interrupted(const Error& cause)
{
    using enum Coverage::State;
    constexpr qsizetype mostOutages = 32;
    watching(false);
    m_listing = false;
    if (state() == Live) {
        m_coverage.outages.append({.from = m_client.serverNow()});
        if (m_coverage.outages.size() > mostOutages)
            m_coverage.outages.removeFirst();
    }
    if (cause.kind == Error::Kind::Forbidden) {
        // What may no longer be read would only grow old.
        if (state() != Forbidden)
            m_store.replace(m_resource, m_ns, {});
        m_coverage.state = Forbidden;
    } else if (state() == Live) {
        m_coverage.state = Stale;
    }
    m_staged.clear();
    m_error = cause;
    m_coverage.message = cause.detail;
    publishCoverage();
}

void Feed::resumed()
{
    m_coverage.polled = false;
    m_listing = false;
    becomeLive();
}

void Feed::becomeLive()
{
    const Time now = m_client.serverNow();
    if (!m_coverage.outages.isEmpty() && !m_coverage.outages.last().until)
        m_coverage.outages.last().until = now;
    m_coverage.watchedSince = m_coverage.watchedSince.value_or(now);
    m_coverage.state = Coverage::State::Live;
    m_coverage.message.clear();
    m_error.reset();
    publishCoverage();
}

void Feed::polling()
{
    m_coverage.polled = true;
    publishCoverage();
}

void Feed::publishCoverage()
{
    ++m_changes;
    m_store.setCoverage(m_resource, m_ns, m_coverage);
    m_changed();
}

} // namespace tidewatch
