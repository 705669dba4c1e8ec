#include "core/mirror/survey.h"

#include "core/base/text.h"
#include "core/kube/reflector.h"
#include "core/mirror/records/surveyed.h"

#include <algorithm>

namespace tidewatch {
namespace {

constexpr Duration surveyPeriod = 30s;
constexpr int surveyListsAtOnce = 32;
/// A claim may be copied into another namespace only under a ReferenceGrant of this group.
constexpr QLatin1StringView grantGroup("gateway.networking.k8s.io");

Coverage::State stateAfter(const Error& error)
{
    return error.kind == Error::Kind::Forbidden ? Coverage::State::Forbidden : Coverage::State::Missing;
}

} // namespace

/// One list, of which only what the survey is after reaches the store.
class Survey::Listing : private kube::CollectionSink {
public:
    Listing(Survey& survey, const Resource& resource, kube::Collection collection)
        : resource(resource)
        , collection(std::move(collection))
        , m_survey(survey)
    {
    }

    void start() { m_call = kube::reflect(m_survey.m_client, collection, kube::Follow::ListOnce, *this); }
    bool isStarted() const { return m_call != nullptr; }

    const Resource& resource;
    const kube::Collection collection;
    bool ended = false;
    std::optional<Error> error;

private:
    void listStarted() override { m_objects.clear(); }
    void listItem(const JsonView& object) override
    {
        const bool kept = resource.kind == Kind::Custom
            ? m_survey.m_round.contains(Place(Kind::Custom, object["metadata"]["namespace"].text()))
            : ForeignClone::describes(object);
        if (!kept)
            return;
        if (StoreTap* tap = m_survey.m_store.tap()) {
            if (m_objects.isEmpty())
                tap->listStarted(resource, collection.ns);
            tap->listItem(resource, collection.ns, object);
        }
        m_objects.append(m_survey.m_store.listed(resource, object));
    }
    void listFinished() override
    {
        // Most lists are empty, and those are kept out of recordings.
        const std::pair key(&resource, collection.ns);
        const bool hadObjects = m_survey.m_filled.removeOne(key);
        if (!m_objects.isEmpty())
            m_survey.m_filled.append(key);
        if (hadObjects || !m_objects.isEmpty())
            m_survey.m_store.replace(resource, collection.ns, m_objects);
        end();
    }
    void interrupted(const Error& cause) override
    {
        error = cause;
        end();
    }
    void watchEvent(Event, const JsonView&) override { }
    void resumed() override { }
    void polling() override { }

    void end()
    {
        ended = true;
        m_survey.m_listingEnded.start(0ms);
    }

    Survey& m_survey;
    QList<ObjectPtr> m_objects;
    kube::CallPtr m_call;
};

Survey::Survey(kube::Client& client, Store& store)
    : m_client(client)
    , m_store(store)
{
    m_nextRound.setSingleShot(true);
    m_nextRound.callOnTimeout(this, &Survey::startRound);
    // Lists end inside their reflectors, where none of them may be destroyed.
    m_listingEnded.setSingleShot(true);
    m_listingEnded.callOnTimeout(this, &Survey::proceed);
}

Survey::~Survey() = default;

void Survey::want(const QString& ns, const QList<Kind>& kinds)
{
    m_wanted.remove(ns);
    for (const Kind kind : kinds) {
        const Place place(kind, kind == Kind::Custom ? ns : QString());
        m_wanted[ns].append(place);
        if (m_round.isEmpty() && !m_answered.contains(place))
            m_nextRound.start(0ms);
    }
}

void Survey::refresh()
{
    m_answered.clear();
    if (m_round.isEmpty())
        m_nextRound.start(0ms);
}

bool Survey::isPending() const
{
    return std::ranges::any_of(m_wanted, [this](const QList<Place>& places) {
        return std::ranges::any_of(places, [this](const Place& place) { return !m_answered.contains(place); });
    });
}

void Survey::startRound()
{
    for (const QList<Place>& places : std::as_const(m_wanted))
        m_round += places;
    std::ranges::sort(m_round);
    m_round.erase(std::unique(m_round.begin(), m_round.end()), m_round.end());
    for (const Place& place : QList(m_answered)) {
        if (!m_round.contains(place)) {
            m_store.clearCoverage(surveyedResource(place.first), place.second);
            m_answered.removeOne(place);
        }
    }
    if (m_round.isEmpty())
        return;
    const Catalogue& catalogue = m_store.snapshot().catalogue();
    const bool custom = !namespacesOfRound().isEmpty();
    m_discovering = kube::discoverWhere(
        m_client,
        [custom, &catalogue](const QString& group) {
            return group == grantGroup || (custom && catalogue.isCustom(group, {}));
        },
        [this](const Result<kube::Discovery>& result) { discovered(result); });
}

QStringList Survey::namespacesOfRound() const
{
    QStringList namespaces;
    for (const auto& [kind, ns] : m_round) {
        if (kind == Kind::Custom)
            namespaces.append(ns);
    }
    const Snapshot& snapshot = m_store.snapshot();
    const bool readsAll = snapshot.scope().isEmpty() && snapshot.isKnown(Kind::Claim, {});
    return readsAll && namespaces.size() > 1 ? QStringList{QString()} : namespaces;
}

void Survey::discovered(const Result<kube::Discovery>& result)
{
    m_discovery = result;
    const QStringList namespaces = namespacesOfRound();
    QSet<const Resource*> seen; // each comes once for each version, the preferred one first
    for (const kube::ApiResource& served : result ? result->resources : QList<kube::ApiResource>()) {
        if (!served.namespaced || !m_store.snapshot().catalogue().isCustom(served.group, served.kind))
            continue;
        const Resource& resource = customResource(served.group, served.plural, served.kind);
        for (const QString& ns : seen.contains(&resource) ? QStringList() : namespaces) {
            m_listings.push_back(std::make_unique<Listing>(
                *this, resource, kube::Collection{.resource = served, .ns = ns, .metadataOnly = true}));
        }
        seen.insert(&resource);
    }
    if (m_round.contains(Place(Kind::ForeignClone, {}))) {
        const Resource& claims = surveyedResource(Kind::ForeignClone);
        m_listings.push_back(std::make_unique<Listing>(
            *this, claims,
            kube::Collection{.resource = {claims.group, claims.versions.first(), claims.plural, claims.apiKind}}));
    }
    if (result)
        forgetUnlistedKinds();
    m_listingEnded.start(0ms);
}

void Survey::forgetUnlistedKinds()
{
    for (const auto& filled : QList(m_filled)) {
        // A list of all namespaces takes over what single ones brought, and the other way round.
        const auto renews = [&](const auto& listing) {
            return &listing->resource == filled.first
                && (listing->collection.ns == filled.second || listing->collection.ns.isEmpty()
                    || filled.second.isEmpty());
        };
        const auto successor = std::ranges::find_if(m_listings, renews);
        if (successor == m_listings.end()) {
            m_store.replace(*filled.first, filled.second, {});
            m_filled.removeOne(filled);
        } else if (const std::pair key(filled.first, (*successor)->collection.ns); !m_filled.contains(key)) {
            m_filled.append(key);
        }
    }
}

void Survey::proceed()
{
    auto underWay = std::ranges::count_if(m_listings, [](const auto& one) { return one->isStarted() && !one->ended; });
    for (const auto& listing : m_listings) {
        if (!listing->isStarted() && underWay < surveyListsAtOnce) {
            listing->start();
            ++underWay;
        }
    }
    if (underWay == 0)
        finishRound();
}

void Survey::finishRound()
{
    for (const auto& [kind, ns] : std::as_const(m_round))
        m_store.setCoverage(surveyedResource(kind), ns,
                            kind == Kind::Custom ? coverageOfCustomKinds(ns) : coverageOfClones());
    m_listings.clear();
    m_answered = std::exchange(m_round, {});
    m_nextRound.start(isPending() ? 0ms : surveyPeriod);
    emit finished();
}

Coverage Survey::coverageOfCustomKinds(const QString& ns) const
{
    using enum Coverage::State;
    if (!m_discovery)
        return {Missing, u"the server's custom kinds could not be read"_s};
    QMap<Coverage::State, QStringList> unread;
    for (const auto [group, error] : m_discovery->failedGroups.asKeyValueRange()) {
        if (m_store.snapshot().catalogue().isCustom(group, {}))
            unread[stateAfter(error)].append(u"the kinds of "_s + group);
    }
    for (const auto& listing : m_listings) {
        const std::optional<Error>& error = listing->error;
        if (error && listing->resource.kind == Kind::Custom
            && (listing->collection.ns.isEmpty() || listing->collection.ns == ns))
            unread[stateAfter(*error)].append(listing->resource.qualifiedName());
    }
    if (unread.contains(Forbidden))
        return {Forbidden, u"the right to list %1 in %2 is missing"_s.arg(listed(unread[Forbidden]), ns)};
    if (unread.contains(Missing))
        return {Missing, u"%1 could not be read"_s.arg(listed(unread[Missing]))};
    return {Live};
}

Coverage Survey::coverageOfClones() const
{
    const std::optional<Error>& error = m_listings.back()->error;
    if (!error)
        return {Coverage::State::Live};
    const bool noGrants = m_discovery && !m_discovery->failedGroups.contains(grantGroup)
        && std::ranges::count(m_discovery->resources, u"ReferenceGrant"_s, &kube::ApiResource::kind) == 0;
    if (error->kind != Error::Kind::Forbidden)
        return {Coverage::State::Missing, u"the PVCs of other namespaces could not be read"_s};
    if (noGrants)
        return {Coverage::State::NotServed};
    return {Coverage::State::Forbidden, u"the right to list persistentvolumeclaims in all namespaces is missing"_s};
}

} // namespace tidewatch
