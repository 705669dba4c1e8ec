#pragma once

#include "core/actions/sources_for_plan.h"
#include "core/rules/inquiry.h"
#include "tests/support/replays.h"
#include "tests/support/snapshots.h"

namespace tidewatch::testing {

/// By a part of the path and query that is asked for. What none matches does not answer.
using Bodies = QMap<QString, QByteArray>;

using Asking = std::function<QList<Question>(const Snapshot& snapshot, const PartReport& report)>;

inline Snapshot withAnswersTo(const Asking& asking, Snapshot snapshot, const Bodies& bodies)
{
    const PartReport report = *analyze(snapshot, fixturesNow()).value(u"shop"_s);
    constexpr int rounds = 3; // PD's id, its stores, and a store's drain
    for (int round = 0; round < rounds; ++round) {
        for (const Question& question : asking(snapshot, report)) {
            const auto* request = std::get_if<kube::Request>(&question.request);
            Result<kube::Response> reply = Error{Error::Kind::Network};
            if (const auto* refused = std::get_if<Error>(&question.request))
                reply = *refused;
            for (const auto [part, body] : bodies.asKeyValueRange()) {
                if (request && request->target().contains(part))
                    reply = kube::Response{200, body};
            }
            snapshot.setAnswer(u"shop"_s, question.key.name(), question.key.version,
                               question.answerFrom(reply, fixturesNow()));
        }
    }
    return snapshot;
}

/// As a deep scan of namespace `shop` would leave it.
inline Snapshot withAnswers(const Snapshot& read, const Bodies& bodies,
                            const std::optional<ServicePort>& prometheus = {})
{
    return withAnswersTo(
        [&](const Snapshot& snapshot, const PartReport& report) {
            return deepQuestions(snapshot, u"shop"_s, report, {Depth::Everything, {}, prometheus});
        },
        read, bodies);
}

/// With the answers to what this fix asks, and to nothing else.
inline Snapshot withAnswersFor(const ActionRequest& request, const Snapshot& read, const Bodies& bodies)
{
    return withAnswersTo(
        [&](const Snapshot& snapshot, const PartReport& report) {
            return questionsBehind(request, u"shop"_s, snapshot, report);
        },
        read, bodies);
}

} // namespace tidewatch::testing
