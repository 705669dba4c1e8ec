#include "core/operators/common/pd_answers.h"

#include "core/base/lists.h"
#include "core/sources/json_answers.h"

#include <QRegularExpression>

namespace tidewatch::pd {
namespace {

/// Ids are unsigned, and do not fit a double.
QString idIn(const JsonView& number)
{
    return number.isString() ? number.text() : number ? QString::fromLatin1(number.toBytes()) : QString();
}

/// "93.13GiB", "0B"
qint64 bytesIn(const JsonView& size)
{
    const QString text = size.text();
    const std::optional<Quantity> parsed = text.endsWith(u'B') ? Quantity::parse(text.chopped(1)) : std::nullopt;
    return parsed ? std::max<qint64>(parsed->bytes(), 0) : 0;
}

Store storeIn(const JsonView& entry)
{
    const JsonView store = entry["store"];
    const JsonView status = entry["status"];
    const std::optional<Time> heartbeat = status["last_heartbeat_ts"].time();
    return {.id = idIn(store["id"]),
            .host = store["address"].text().section(u':', 0, 0),
            .state = store["state_name"].text(),
            .isTiflash = std::ranges::any_of(store["labels"].items(),
                                             [](const JsonView& label) {
                                                 return label["key"].utf8() == "engine"
                                                     && label["value"].utf8().starts_with("tiflash");
                                             }),
            .leaders = status["leader_count"].count(),
            .regions = status["region_count"].count(),
            .capacity = bytesIn(status["capacity"]),
            .available = bytesIn(status["available"]),
            .heartbeat = heartbeat > Time() ? heartbeat : std::nullopt};
}

// Read as text, because a long answer is cut off.
Result<Regions> regionsIn(const QByteArray& body, QLatin1StringView list)
{
    static const QRegularExpression count(uR"(\A\s*\{.*?"count"\s*:\s*(\d{1,15})\s*[,}])"_s,
                                          QRegularExpression::DotMatchesEverythingOption);
    static const QRegularExpression peers(uR"re("(down_peers|pending_peers)"\s*:\s*\[([^\]]*+)\])re"_s);
    static const QRegularExpression store(uR"("store_id"\s*:\s*(\d+))"_s);
    const QString text = QString::fromLatin1(body);
    const QRegularExpressionMatch counted = count.match(text);
    if (!counted.hasMatch() || (body.size() < longestRegionCheck && !JsonParser().parse(body)))
        return malformedAnswer();
    QSet<QString> stores;
    for (const QRegularExpressionMatch& faulty : peers.globalMatch(text)) {
        const QString members = faulty.capturedView(1) == list ? faulty.captured(2) : QString();
        for (const QRegularExpressionMatch& peer : store.globalMatch(members))
            stores.insert(peer.captured(1));
    }
    Regions regions{counted.captured(1).toLongLong(), stores.values()};
    regions.stores.sort();
    return regions;
}

} // namespace

bool Store::runsIn(const QString& ns, const QString& podName) const
{
    const QString ownNamespace = host.section(u'.', 2, 2);
    return pod() == podName && (ownNamespace.isEmpty() || ownNamespace == ns);
}

Result<QString> decodeClusterId(const QByteArray& body)
{
    return decodeAnswer<QString>(body, "id", [](const JsonView& json) { return idIn(json["id"]); });
}

Result<QList<Store>> decodeStores(const QByteArray& body)
{
    return decodeAnswer<QList<Store>>(body, "count", [](const JsonView& json) -> Result<QList<Store>> {
        const QList<Store> stores = json["stores"].map(storeIn);
        if (std::ranges::any_of(stores, [](const Store& store) { return store.id.isEmpty() || store.state.isEmpty(); }))
            return malformedAnswer();
        return stores;
    });
}

Result<QList<Member>> decodeMembers(const QByteArray& body)
{
    return decodeAnswer<QList<Member>>(body, "members", [](const JsonView& json) {
        return json["members"].map([](const JsonView& member) {
            return Member{idIn(member["member_id"]), member["name"].text()};
        });
    });
}

Result<int> decodeCopies(const QByteArray& body)
{
    return decodeAnswer<int>(body, "max-replicas", [](const JsonView& json) -> Result<int> {
        const int copies = json["max-replicas"].count();
        return copies > 0 ? Result<int>(copies) : malformedAnswer();
    });
}

Result<double> decodeLowSpaceRatio(const QByteArray& body)
{
    return decodeAnswer<double>(body, "low-space-ratio", [](const JsonView& json) -> Result<double> {
        const double ratio = json["low-space-ratio"].toValue().toDouble();
        return ratio > 0 && ratio <= 1 ? Result<double>(ratio) : malformedAnswer();
    });
}

Result<QStringList> decodeEvictions(const QByteArray& body)
{
    return decodeAnswer<QStringList>(body, "store-id-ranges", [](const JsonView& json) {
        return textsOf(json["store-id-ranges"].members(), &JsonView::Member::key);
    });
}

Result<MemberLoad::Drain> decodeDrain(const QByteArray& body)
{
    return decodeAnswer<MemberLoad::Drain>(body, "progress", [](const JsonView& json) {
        constexpr double aYear = 365 * 24 * 3600;
        // With no speed, the time left is the largest double.
        const double seconds = json["left_seconds"].toValue().toDouble();
        const bool moves = json["current_speed"].toValue().toDouble() > 0 && seconds >= 1 && seconds < aYear;
        return MemberLoad::Drain{std::clamp(json["progress"].toValue().toDouble(), 0.0, 1.0),
                                 moves ? std::optional<Duration>(std::chrono::seconds(qint64(seconds))) : std::nullopt};
    });
}

Result<Regions> decodeDownPeers(const QByteArray& body)
{
    return regionsIn(body, "down_peers"_L1);
}

Result<Regions> decodePendingPeers(const QByteArray& body)
{
    return regionsIn(body, "pending_peers"_L1);
}

QByteArray redactAnswer(const QByteArray& body, const Masker& masker)
{
    return keepingOnly(body,
                       "id count stores store address state_name labels key value status leader_count region_count "
                       "capacity available last_heartbeat_ts members member_id name max-replicas low-space-ratio "
                       "store-id-ranges progress current_speed left_seconds",
                       masker);
}

QByteArray redactRegionCheck(const QByteArray& body, const Masker&)
{
    const Result<Regions> down = decodeDownPeers(body);
    if (!down)
        return {};
    const auto peersOn = [](const QStringList& stores) {
        return stores.isEmpty() ? QString() : uR"({"store_id":%1})"_s.arg(stores.join(uR"(},{"store_id":)"));
    };
    return uR"({"count":%1,"down_peers":[%2],"pending_peers":[%3]})"_s
        .arg(QString::number(down->count), peersOn(down->stores), peersOn(decodePendingPeers(body)->stores))
        .toLatin1();
}

} // namespace tidewatch::pd
