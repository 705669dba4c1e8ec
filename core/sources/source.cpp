#include "core/sources/source.h"

namespace tidewatch {

KeptAnswerPtr keptAnswer(const Snapshot& snapshot, const SourceKey& key)
{
    return snapshot.answer(key.ns, key.name(), key.version);
}

bool isDefinite(const Error& error)
{
    return error.kind == Error::Kind::NotFound || error.kind == Error::Kind::Invalid;
}

KeptAnswerPtr Question::answerFrom(const Result<kube::Response>& reply, Time now, const KeptAnswerPtr& earlier) const
{
    constexpr int periodsOfGrace = 5;
    const auto answer = std::make_shared<KeptAnswer>();
    answer->tried = now;
    Result<std::any> value = reply ? decode(reply->body) : Result<std::any>(reply.error());
    if (value) {
        answer->status = {.state = Coverage::State::Live, .time = now, .seldom = seldom};
        answer->value = std::move(*value);
        return answer;
    }
    answer->status.error = value.error();
    if (value.failedWith(Error::Kind::Forbidden)) {
        answer->status.state = Coverage::State::Forbidden;
    } else if (!reply && !isDefinite(reply.error()) && !reply.failedWith(Error::Kind::Refused) && earlier
               && earlier->value.has_value() && now - earlier->status.time < periodsOfGrace * period()) {
        answer->status = {Coverage::State::Stale, earlier->status.time, reply.error(), seldom};
        answer->value = earlier->value;
    }
    return answer;
}

Question::Request relayed(const char* plural, const ObjectRef& object, const QString& rest,
                          const QList<std::pair<QString, QString>>& query)
{
    const kube::ApiResource resource{{}, u"v1"_s, QLatin1StringView(plural), object.kind, !object.ns.isEmpty()};
    const Result<QString> path = kube::objectPath(resource, object.ns, object.name);
    if (!path)
        return path.error();
    return kube::Request{.path = *path + rest, .query = query, .relayed = true};
}

} // namespace tidewatch
