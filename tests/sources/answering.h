#pragma once

#include "core/rules/inquiry.h"
#include "tests/support/replays.h"
#include "tests/support/snapshots.h"

namespace tidewatch::testing {

/// By a part of the path and query that is asked for. What none matches does not answer.
using Bodies = QMap<QString, QByteArray>;

/// As a deep scan of namespace `shop` would leave it.
inline Snapshot withAnswers(Snapshot snapshot, const Bodies& bodies, const std::optional<ServicePort>& prometheus = {})
{
    const PartReport report = *analyze(snapshot, fixturesNow()).value(u"shop"_s);
    constexpr int rounds = 3; // PD's id, its stores, and a store's drain
    for (int round = 0; round < rounds; ++round) {
        for (const Question& question :
             deepQuestions(snapshot, u"shop"_s, report, {Depth::Everything, {}, prometheus})) {
            const auto* request = std::get_if<kube::Request>(&question.request);
            Result<kube::Response> reply = request ? Error{Error::Kind::Network} : std::get<Error>(question.request);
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

} // namespace tidewatch::testing
