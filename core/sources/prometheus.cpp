#include "core/sources/prometheus.h"

#include "core/sources/json_answers.h"

namespace tidewatch {
namespace {

constexpr std::chrono::seconds pastSpan = 7 * 24h;
constexpr std::chrono::seconds pastStep = 30min;

using SeriesByLabels = QHash<QStringList, std::shared_ptr<PastOf::Points>>;

void addPoints(const JsonView& values, PastOf::Points& points)
{
    constexpr double tooLarge = 9e18;
    constexpr double year10000 = 253'402'300'800;
    for (const JsonView& pair : values.items()) {
        const QList<JsonView> parts = pair.items();
        const double seconds = parts.value(0).toValue().toDouble();
        bool isNumber = false;
        const double bytes = parts.value(1).text().toDouble(&isNumber);
        // NaN fails these comparisons too.
        if (isNumber && bytes >= 0 && bytes < tooLarge && seconds > 0 && seconds < year10000)
            points.insert(Time(std::chrono::seconds(qint64(seconds))), qint64(bytes));
    }
}

Result<SeriesByLabels> seriesIn(const JsonView& json, const PastOf& past)
{
    if (json["status"].utf8() != "success" || !json["data"]["result"].isArray())
        return malformedAnswer();
    SeriesByLabels all;
    for (const JsonView& series : json["data"]["result"].items()) {
        QStringList values;
        for (const QString& label : past.by)
            values.append(series["metric"][label.toStdString()].text());
        std::shared_ptr<PastOf::Points>& points = all[values];
        if (!points)
            points = std::make_shared<PastOf::Points>();
        addPoints(series["values"], *points);
    }
    return all;
}

QByteArray redactSeries(const QByteArray& body, const Masker& masker)
{
    return keepingOnly(body, "status data result metric values instance persistentvolumeclaim type", masker);
}

constexpr Source pastUse{.name = "prometheus",
                         .title = "The past disk use",
                         .period = 5min,
                         .deadline = 10s,
                         .largest = qsizetype(16) << 20,
                         .right = "get services/proxy (ClusterRole tidewatch-deep)",
                         .redact = redactSeries};

TypedKey<SeriesByLabels> keyOfPast(const PastOf& past)
{
    const ObjectRef& about = past.about;
    return {{&pastUse, about.ns.isEmpty() ? about.name : about.ns, past.metric + u'/' + about.name}};
}

} // namespace

Question PastOf::question(const ServicePort& prometheus) const
{
    // The values are the names of objects, which hold no quote.
    QStringList matchers;
    for (const auto& [label, value] : labels)
        matchers.append(u"%1=\"%2\""_s.arg(label, value));
    const Question::Request request = relayed("services", {u"Service"_s, prometheus.ns, prometheus.name},
                                              u":%1/proxy/api/v1/query_range"_s.arg(prometheus.port),
                                              {{u"query"_s, u"%1{%2}"_s.arg(metric, matchers.join(u','))}});
    Question question = keyOfPast(*this).question(about, request, [past = *this](const QByteArray& body) {
        return decodeAnswer<SeriesByLabels>(body, "status",
                                            [&past](const JsonView& json) { return seriesIn(json, past); });
    });
    question.stamp = [](kube::Request& read, Time now) {
        const std::chrono::seconds end = std::chrono::floor<std::chrono::seconds>(now).time_since_epoch();
        read.query += {{u"start"_s, QString::number((end - pastSpan).count())},
                       {u"end"_s, QString::number(end.count())},
                       {u"step"_s, QString::number(pastStep.count())}};
    };
    return question;
}

Answer<PastOf::Points> PastOf::in(const Snapshot& snapshot, const QStringList& values) const
{
    const Answer<SeriesByLabels> all = keyOfPast(*this).in(snapshot);
    return {static_cast<const AnswerStatus&>(all), all ? all->value(values) : nullptr};
}

std::optional<DiskHistory> historyFrom(const Answer<PastOf::Points>& capacity, const Answer<PastOf::Points>& available)
{
    if (!capacity || !available)
        return std::nullopt;
    DiskHistory history{u"prometheus"_s, available.time};
    for (const auto [time, left] : available->asKeyValueRange()) {
        // Two queries need not have left in the same second.
        const auto size = capacity->lowerBound(time - pastStep / 2);
        if (size != capacity->end() && size.key() <= time + pastStep && *size > 0 && left <= *size)
            history.samples.append({time, *size, left});
    }
    return history.samples.isEmpty() ? std::nullopt : std::optional(history);
}

std::optional<DiskUse> latestUse(const DiskHistory& history)
{
    const DiskHistory::Sample& last = history.samples.last();
    if (history.time - last.time > 2 * pastStep)
        return std::nullopt;
    return DiskUse{history.source, last.time, last.capacity, last.capacity - last.available, last.available};
}

} // namespace tidewatch
