#include "core/domain/kubectl.h"
#include "core/mirror/records/reach.h"
#include "core/rules/clusters/fatal_line.h"
#include "core/rules/clusters/member_detail.h"
#include "core/rules/clusters/member_down.h"
#include "core/sources/object_events.h"

#include <algorithm>

namespace tidewatch::member_down {
namespace {

LogOf logThatTells(const Suspect& suspect, const QString& container, bool previous)
{
    const QString sidecar = suspect.runbook() ? suspect.runbook()->errorLogOf(container) : QString();
    if (!sidecar.isEmpty() && std::ranges::count(suspect.pod.containers, sidecar, &Container::name) > 0)
        return {suspect.pod.ref(), sidecar, false};
    return {suspect.pod.ref(), container, previous};
}

void sayWhatIsUnread(const LogOf& log, const AnswerStatus& answer, Diagnosis& diagnosis)
{
    QString why;
    if (answer.state == Coverage::State::Forbidden)
        why = u"that takes the right to get pods/log"_s;
    else if (answer.error && !answer.failedWith(Error::Kind::Refused)) // what was never asked has a note of its own
        why = answer.error->detail;
    if (why.endsWith(u'.'))
        why.chop(1);
    diagnosis.evidence.append(why.isEmpty() ? u"Its log was not read."_s
                                            : u"Its log could not be read: %1."_s.arg(why));
    QStringList words{"logs", log.pod.name, "-c", log.container, "--tail=50"};
    if (log.previous)
        words.append(u"--previous"_s);
    diagnosis.steps.append({u"Read the end of its log."_s, kubectl(log.pod.ns, words)});
}

void applyKnown(const Suspect& suspect, const KnownMessage& known, Diagnosis& diagnosis)
{
    diagnosis.verdict = known.verdict;
    diagnosis.cause = QString::fromUtf8(known.meaning);
    diagnosis.advice = QString::fromUtf8(known.remedy);
    diagnosis.mayFollowOthers = known.cure == KnownMessage::Cure::Elsewhere;
    if (known.cure == KnownMessage::Cure::Replacement)
        adviseReplacement(suspect, u"If its data cannot be restored"_s, diagnosis);
    if (known.verdict != Verdict::DiskFull)
        return;
    for (const Claim* claim : claimsOf(suspect.input.snapshot, suspect.pod)) {
        diagnosis.related.append(claim->ref());
        diagnosis.evidence.append(
            u"PVC %1 holds %2."_s.arg(claim->name, claim->capacity.value_or(claim->request).describe()));
        diagnosis.steps.append({u"To grow PVC %1, put the new size in place of SIZE."_s.arg(claim->name),
                                kubectl({},
                                        {"tidewatch", "fix", "pvc/" + claim->name, "-n", claim->ns, "--action",
                                         toString(Action::SetSize), "--size", "SIZE"})});
    }
}

} // namespace

QString consultLog(const Suspect& suspect, const QString& container, bool previous, Diagnosis& diagnosis)
{
    const LogOf log = logThatTells(suspect, container, previous);
    const auto detail = std::make_shared<MemberLog>(log);
    diagnosis.detail = detail;
    suspect.report.questions.append(log.question());

    const QList<KnownMessage> messages
        = suspect.runbook() ? suspect.runbook()->knownMessages(suspect.post->component) : QList<KnownMessage>();
    const Answer<PodLog> answer = log.in(suspect.input.snapshot);
    LastWords words = answer ? lastWordsIn(answer->lines, messages) : LastWords();
    if (!answer) {
        // Each restart moves the last crash between the two logs. Until this one is read, the other keeps it steady.
        const Answer<PodLog> other = LogOf{log.pod, log.container, !log.previous}.in(suspect.input.snapshot);
        words = other && answer.isPending() ? lastWordsIn(other->lines, messages) : LastWords();
        if (!words.fatal || (!words.known && words.fatal->level != LogLine::Level::Fatal)) {
            sayWhatIsUnread(log, answer, diagnosis);
            return {};
        }
    }
    if (!words.fatal) {
        diagnosis.evidence.append(u"Its log is empty."_s);
        return {};
    }

    const bool failure = words.fatal->level >= LogLine::Level::Error;
    diagnosis.evidence.prepend((failure ? "Its log says: " : "Its log ends with: ") + quotation(words.fatal->text));
    detail->quoted = {words.fatal->text};
    if (words.knownIn) {
        diagnosis.evidence.insert(1, "It also says: " + quotation(words.knownIn->text));
        detail->quoted.prepend(words.knownIn->text);
    }
    if (words.known)
        applyKnown(suspect, *words.known, diagnosis);
    return failure && !words.known ? words.fatal->gist : QString();
}

std::optional<QString> failedProbe(const Suspect& suspect, const QStringList& sorts, Time since)
{
    const EventsOf events{suspect.pod.ref()};
    suspect.report.questions.append(events.question());
    for (const Event* event : events.in(suspect.input.snapshot)) {
        if (event->reason == "Unhealthy"_L1 && event->lastSeen >= since
            && sorts.contains(event->message.section(u' ', 0, 0)))
            return event->message;
    }
    return std::nullopt;
}

} // namespace tidewatch::member_down
