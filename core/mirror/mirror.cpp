#include "core/mirror/mirror.h"

namespace tidewatch {
namespace {

// Watching CRDs takes a right that many users lack, so new ones are found by asking again.
constexpr Duration rediscoveryPeriod = 40s;
constexpr int partialDiscoveriesInARow = 14;
constexpr Duration reconnectPeriod = 4s;
constexpr int listsAtOnce = 10;

/// In the server's preferred version, unless one is named. Null if there is none.
const kube::ApiResource* servedAs(const kube::Discovery& discovery, const QString& group, const QString& plural,
                                  const QString& version = {})
{
    const auto found = std::ranges::find_if(discovery.resources, [&](const kube::ApiResource& served) {
        return served.plural == plural && served.group == group && (version.isEmpty() || served.version == version);
    });
    return found == discovery.resources.end() ? nullptr : &*found;
}

const kube::ApiResource* bestServedVersion(const kube::Discovery& discovery, const Resource& resource)
{
    for (const QString& version : resource.versions.isEmpty() ? QStringList{QString()} : resource.versions) {
        if (const kube::ApiResource* served = servedAs(discovery, resource.group, resource.plural, version))
            return served;
    }
    return nullptr;
}

} // namespace

Mirror::Mirror(kube::Client& client, const Catalogue& catalogue, Options options)
    : m_client(client)
    , m_options(std::move(options))
    , m_store(catalogue, m_options.tap)
{
    m_store.setScope(m_options.namespaces);
    m_rediscovery.setSingleShot(true);
    connect(&m_rediscovery, &QTimer::timeout, this, &Mirror::discover);
    // Feeds call back from inside their reflectors, where none of them may be destroyed.
    m_feedsChanged.setSingleShot(true);
    connect(&m_feedsChanged, &QTimer::timeout, this, [this] {
        adjustFallbacks();
        startDueFeeds();
        emit changed();
    });
    discover();
}

void Mirror::setOtherResources(const QStringList& names)
{
    if (names == m_otherNames)
        return;
    m_otherNames = names;
    m_partialDiscoveries = partialDiscoveriesInARow;
    discover();
}

void Mirror::discover()
{
    if (m_discovered && !m_discoveryError && m_partialDiscoveries < partialDiscoveriesInARow) {
        const QStringList unsettled = unsettledGroups();
        m_discovering = kube::discoverWhere(
            m_client, [unsettled](const QString& group) { return unsettled.contains(group); },
            [this, unsettled](const Result<kube::Discovery>& result) { discovered(result, unsettled); });
        return;
    }
    QStringList groups;
    for (const Resource* resource : snapshot().catalogue().resources())
        groups.append(resource->group);
    for (const QString& name : std::as_const(m_otherNames))
        groups.append(name.section(u'.', 1));
    groups.removeDuplicates();
    groups.removeAll(QString());
    m_discovering
        = kube::discover(m_client, groups, [this](const Result<kube::Discovery>& result) { discovered(result, {}); });
}

// Of a group whose resources all answer, discovery has nothing new to say.
QStringList Mirror::unsettledGroups() const
{
    QStringList groups;
    for (const Resource* resource : snapshot().catalogue().resources() + m_others) {
        const Feed* feed = feedOf(*resource);
        if (!feed || (feed->error() && feed->error()->kind == Error::Kind::NotFound))
            groups.append(resource->group);
    }
    for (const QString& name : m_otherNames) {
        if (!servedAs(m_discovery, name.section(u'.', 1), name.section(u'.', 0, 0)))
            groups.append(name.section(u'.', 1));
    }
    return groups + m_discovery.failedGroups.keys();
}

void Mirror::discovered(const Result<kube::Discovery>& result, const std::optional<QStringList>& onlyGroups)
{
    if (m_options.follow == kube::Follow::Watch)
        m_rediscovery.start(result ? rediscoveryPeriod : reconnectPeriod);
    if (!result) {
        m_discoveryError = result.error();
        emit changed();
        return;
    }

    const kube::Discovery before = std::exchange(m_discovery, *result);
    m_partialDiscoveries = onlyGroups ? m_partialDiscoveries + 1 : 0;
    if (onlyGroups) {
        m_discovery.serverVersion = before.serverVersion;
        std::ranges::copy_if(before.resources, std::back_inserter(m_discovery.resources),
                             [&](const kube::ApiResource& known) { return !onlyGroups->contains(known.group); });
    }
    m_discovered = true;
    m_discoveryError.reset();
    resolveOtherResources();
    for (const Resource* resource : snapshot().catalogue().resources() + m_others)
        follow(*resource);
    QList<kube::ApiResource> served;
    for (const auto& feed : m_feeds) {
        if (!served.contains(feed->served()))
            served.append(feed->served());
    }
    m_store.setServed(served);
    startDueFeeds();
    emit changed();
}

void Mirror::resolveOtherResources()
{
    QList<const Resource*> wanted;
    for (const QString& name : std::as_const(m_otherNames)) {
        const kube::ApiResource* served = servedAs(m_discovery, name.section(u'.', 1), name.section(u'.', 0, 0));
        if (!served)
            emit otherResourceRefused(
                name, u"This server has no such resource. Give its plural and group, as in widgets.example.com."_s);
        else if (served->group.isEmpty() && served->plural == "secrets"_L1)
            emit otherResourceRefused(name, u"Secrets are never watched."_s);
        else if (const Resource* known = snapshot().catalogue().find(served->group, served->kind);
                 !known || known->kind == Kind::Other)
            wanted.append(otherResource(served->group, served->plural, served->kind, served->namespaced));
    }
    for (const Resource* resource : std::exchange(m_others, wanted)) {
        if (!wanted.contains(resource))
            stopFeeds(*resource, {});
    }
}

void Mirror::follow(const Resource& resource)
{
    const Feed* running = feedOf(resource);
    if (const auto failure = m_discovery.failedGroups.constFind(resource.group);
        failure != m_discovery.failedGroups.constEnd()) {
        // A group that could not be read is not thereby absent.
        const bool forbidden = failure->kind == Error::Kind::Forbidden;
        if (!running)
            m_store.setCoverage(resource, {},
                                {forbidden ? Coverage::State::Forbidden : Coverage::State::Missing, failure->detail});
        return;
    }

    const kube::ApiResource* served = bestServedVersion(m_discovery, resource);
    if (!served) {
        const kube::ApiResource* unreadable = servedAs(m_discovery, resource.group, resource.plural);
        stopFeeds(resource,
                  unreadable ? Coverage{Coverage::State::Missing,
                                        u"It is served only as %1, which this release cannot read."_s.arg(
                                            unreadable->apiVersion())}
                             : Coverage{Coverage::State::NotServed});
    } else if (!running || running->served() != *served) {
        stopFeeds(resource, {});
        const bool whole = m_options.namespaces.isEmpty() || resource.scope != Resource::Scope::Namespaced;
        for (const QString& ns : whole ? QStringList{QString()} : m_options.namespaces)
            addFeed(resource, *served, ns);
    }
}

void Mirror::addFeed(const Resource& resource, const kube::ApiResource& served, const QString& ns)
{
    // An incident shows in these first.
    static const QList<Kind> lively{Kind::Pod, Kind::Service, Kind::Claim, Kind::Volume, Kind::StatefulSet};
    const bool quiet = !m_options.guardsWrite && !resource.kind->isDatabase && !lively.contains(resource.kind);
    m_feeds.push_back(std::make_unique<Feed>(m_client, m_store, resource, served, ns, quiet, [this] {
        if (!m_feedsChanged.isActive())
            m_feedsChanged.start(0ms);
    }));
}

// Someone who is watching sees the clusters' names first, so their lists do not compete with the large ones.
void Mirror::startDueFeeds()
{
    const bool clustersOnly = m_options.follow == kube::Follow::Watch && isLoadingClusters();
    const bool takeTurns = m_options.sparesConnections && !m_client.multiplexed();
    auto underWay
        = std::ranges::count_if(m_feeds, [](const auto& feed) { return feed->isStarted() && feed->isLoading(); });
    for (const auto& feed : m_feeds) {
        if (feed->isStarted() || (clustersOnly && !feed->resource().kind->isDatabase)
            || (takeTurns && underWay >= listsAtOnce))
            continue;
        start(*feed);
        ++underWay;
    }
}

void Mirror::start(Feed& feed) const
{
    constexpr qsizetype longList = 500;
    const Feed* elder = m_options.elder && feed.resource().scope == Resource::Scope::Cluster
        ? m_options.elder->feedOf(feed.resource())
        : nullptr;
    if (elder && elder->expectsWatch() && elder->listed() > longList && elder->served() == feed.served())
        feed.copyFrom(*elder);
    else
        feed.start(m_options.follow);
}

void Mirror::stopFeeds(const Resource& resource, const Coverage& coverage)
{
    for (const auto& feed : m_feeds) {
        if (&feed->resource() == &resource) {
            m_store.replace(resource, feed->ns(), {});
            m_store.clearCoverage(resource, feed->ns());
        }
    }
    std::erase_if(m_feeds, [&](const auto& feed) { return &feed->resource() == &resource; });
    m_store.setCoverage(resource, {}, coverage);
}

void Mirror::adjustFallbacks()
{
    const QString& fallback = m_options.fallbackNamespace;
    if (fallback.isEmpty() || !m_options.namespaces.isEmpty())
        return;
    for (const Resource* resource : snapshot().catalogue().resources() + m_others) {
        const Feed* everywhere = feedOf(*resource, QString());
        if (!everywhere || resource->scope != Resource::Scope::Namespaced)
            continue;
        const Feed* narrow = feedOf(*resource, fallback);
        if (!narrow && everywhere->state() == Coverage::State::Forbidden) {
            addFeed(*resource, everywhere->served(), fallback);
        } else if (narrow && everywhere->state() == Coverage::State::Live) {
            std::erase_if(m_feeds, [narrow](const auto& feed) { return feed.get() == narrow; });
            m_store.clearCoverage(*resource, fallback);
        }
    }
}

const Feed* Mirror::feedOf(const Resource& resource, const std::optional<QString>& ns) const
{
    const auto found = std::ranges::find_if(
        m_feeds, [&](const auto& feed) { return &feed->resource() == &resource && (!ns || feed->ns() == *ns); });
    return found == m_feeds.end() ? nullptr : found->get();
}

QStringList Mirror::loading() const
{
    QStringList names;
    for (const auto& feed : m_feeds) {
        if (feed->isLoading())
            names.append(feed->resource().plural);
    }
    names.removeDuplicates();
    return names;
}

bool Mirror::isLoadingClusters() const
{
    return std::ranges::any_of(m_feeds,
                               [](const auto& feed) { return feed->isLoading() && feed->resource().kind->isDatabase; });
}

QMap<QString, qsizetype> Mirror::listed() const
{
    QMap<QString, qsizetype> counts;
    for (const auto& feed : m_feeds)
        counts[feed->resource().plural] += feed->listed();
    return counts;
}

std::optional<Error> Mirror::failure() const
{
    if (!m_discovered)
        return m_discoveryError;
    const bool nothingRead = std::ranges::all_of(
        m_feeds, [](const auto& feed) { return feed->state() == Coverage::State::Missing && feed->error(); });
    return nothingRead && !m_feeds.empty() ? m_feeds.front()->error() : std::nullopt;
}

std::optional<Error> Mirror::staleness() const
{
    for (const auto& feed : m_feeds) {
        // A resource that answers 404 has lost its CRD, which is a gap until discovery says so, and no fault of the
        // link.
        if (feed->state() == Coverage::State::Stale && feed->resource().need == Resource::Need::Required
            && feed->error()->kind != Error::Kind::NotFound)
            return feed->error();
    }
    return std::nullopt;
}

} // namespace tidewatch
