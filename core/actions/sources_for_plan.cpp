#include "core/actions/sources_for_plan.h"

#include "core/actions/released_changes.h"
#include "core/rules/inquiry.h"

namespace tidewatch {
namespace {

constexpr Duration oldestAnswerAtWrite = 2s;
constexpr Duration youngAnswer = 500ms;
constexpr Duration pauseAfterSilence = 10s;

/// What PD has forbidden is not allowed by its falling silent, so within one fix its last word stands.
KeptAnswerPtr answerForPlan(const Question& question, const Result<kube::Response>& reply, Time now,
                            const KeptAnswerPtr& earlier)
{
    KeptAnswerPtr answer = question.answerFrom(reply, now, earlier);
    const auto* request = std::get_if<kube::Request>(&question.request);
    if (answer->value.has_value() || !earlier || !earlier->value.has_value() || !request || !request->relayed
        || answer->status.failedWith(Error::Kind::Refused))
        return answer;
    return std::make_shared<const KeptAnswer>(
        KeptAnswer{{Coverage::State::Stale, earlier->status.time, answer->status.error}, earlier->value, now});
}

} // namespace

QList<Question> questionsBehind(const ActionRequest& request, const QString& ns, const Snapshot& snapshot,
                                const PartReport& report)
{
    QList<Question> questions = report.questions;
    questions.removeIf([&](const Question& question) { return question.about.uid != request.target.uid; });
    if (hasTrait(snapshot, request.action, RegisteredAction::AsksDatabase) || releasesDestruction(request, snapshot))
        questions += deepQuestions(snapshot, ns, report, {.inSight = QList{request.target} + request.others});
    if (!hasTrait(snapshot, request.action, RegisteredAction::AsksDisks))
        questions.removeIf([](const Question& question) { return !question.key.source->backsWrites; });
    return questions;
}

void SourcesForPlan::distrust()
{
    for (auto& [name, known] : m_known)
        known.due = {};
    m_expiry = QDeadlineTimer::Forever;
}

Result<bool> SourcesForPlan::refresh(const ActionRequest& request, const QString& ns, Snapshot snapshot,
                                     const PartReports& reports, const ClusterLink::Abandon& abandon)
{
    const std::shared_ptr<const PartReport> report = reports.value(ns);
    QSet<QString> asked;
    // An answer can lead to further questions.
    while (report) {
        putInto(snapshot);
        QList<Question> due = questionsBehind(request, ns, snapshot, *report);
        due.removeIf([&](const Question& question) {
            const auto known = m_known.find(question.key.name());
            return asked.contains(question.key.name())
                || (known != m_known.end() && known->second.key == question.key && !known->second.due.hasExpired());
        });
        if (due.isEmpty())
            break;
        const Result<ClusterLink::Replies> replies = m_link.ask(due, abandon);
        if (!replies)
            return replies.error();
        // Those that came may have waited a whole deadline for one that did not.
        const bool allCame = std::ranges::all_of(*replies, [](const auto& reply) { return bool(reply); });
        for (qsizetype index = 0; index < due.size(); ++index) {
            const SourceKey& key = due[index].key;
            const Result<kube::Response>& reply = replies->at(index);
            const Duration rest = !reply ? pauseAfterSilence : allCame ? youngAnswer : 0ms;
            m_known.insert_or_assign(
                key.name(),
                Known{key, answerForPlan(due[index], reply, m_link.view().now, keptAnswer(snapshot, key)),
                      QDeadlineTimer(rest)});
            asked.insert(key.name());
        }
        m_expiry = allCame ? QDeadlineTimer(oldestAnswerAtWrite) : QDeadlineTimer(QDeadlineTimer::Forever);
    }
    return !asked.isEmpty();
}

void SourcesForPlan::putInto(Snapshot& snapshot) const
{
    for (const auto& [name, known] : m_known)
        snapshot.setAnswer(known.key.ns, name, known.key.version, known.answer);
}

} // namespace tidewatch
