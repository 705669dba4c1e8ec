#include "core/audit/wasted_writes.h"

#include "core/audit/audit.h"
#include "core/base/text.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace tidewatch::audit {
namespace {

/// A few conflicts or repeated updates are part of any controller's life.
constexpr size_t habitThreshold = 10;

struct Habit {
    Verdict verdict;
    const std::vector<const Entry*>* writes;

    qint64 count() const { return qint64(writes->size()); }
};

struct Refusal {
    int code;
    const char* name;
    const char* advice;
};

constexpr const char* invalidAdvice
    = "The same request will keep failing. Look up the sample audit ID for the server's reason, which is often an "
      "immutable field or an admission webhook, and correct what this client sends.";
constexpr Refusal refusals[] = {
    {400, "Bad Request", invalidAdvice},
    {401, "Unauthorized", "Renew this client's credentials, or stop it."},
    {403, "Forbidden",
     "Look up the sample audit ID to see whether RBAC, a quota or an admission policy refuses it. Allow the write if "
     "it "
     "is wanted, and otherwise stop the client from trying."},
    {404, "Not Found",
     "The object or its namespace does not exist. The client should take that as final, and stop retrying."},
    {409, "Conflict",
     "The client writes from an outdated copy, or creates what already exists. It should read the object first, or "
     "patch only the fields that it owns. Check whether a second writer competes with it."},
    {422, "Invalid", invalidAdvice},
    {429, "Too Many Requests",
     "The server is throttling this client, or a disruption budget blocks its evictions. It should back off between "
     "attempts."},
};

Refusal refusalFor(int code)
{
    const auto* known = std::ranges::find(refusals, code, &Refusal::code);
    if (known != std::end(refusals))
        return *known;
    if (code < 500)
        return {code, "", invalidAdvice};
    return {code, "Server Error",
            "Look up the sample audit ID for the cause, and check the admission webhooks and etcd."};
}

/// The last of the writes that have the most common key.
template <typename Key>
const Entry& typicalWrite(const Habit& habit, Key key)
{
    std::map<qint64, qint64> counts;
    const Entry* typical = habit.writes->front();
    for (const Entry* write : *habit.writes) {
        const qint64 count = ++counts[key(*write)];
        if (count >= counts[key(*typical)])
            typical = write;
    }
    return *typical;
}

void measurePeriod(const Habit& habit, WasteDetail& detail)
{
    std::vector<qint64> gaps;
    qint64 previous = 0;
    for (const Entry* write : *habit.writes) {
        if (previous != 0)
            gaps.push_back(write->received - previous);
        previous = write->received;
    }
    if (gaps.size() < 2)
        return;
    std::sort(gaps.begin(), gaps.end());
    const qint64 median = gaps[gaps.size() / 2];
    const auto near
        = std::ranges::count_if(gaps, [median](qint64 gap) { return std::abs(gap - median) <= median / 4; });
    detail.regular = size_t(near) * 3 >= gaps.size() * 2;
    const qint64 mean = std::accumulate(gaps.begin(), gaps.end(), qint64(0)) / qint64(gaps.size());
    if (const auto period = std::chrono::round<Duration>(std::chrono::microseconds(detail.regular ? median : mean));
        period > 0ms)
        detail.period = period;
}

QString describeHabit(const Habit& habit)
{
    switch (habit.verdict) {
    case Verdict::EmptyPatch: return counted(habit.count(), u"empty patch"_s, u"empty patches"_s);
    case Verdict::Unchanged: return counted(habit.count(), u"write"_s) + " that changed nothing";
    default: return counted(habit.count(), u"write"_s) + " that the server refused";
    }
}

QString describeTarget(const ObjectRef& object)
{
    if (!object.name.isEmpty())
        return object.describe();
    return object.kind + " objects" + (object.ns.isEmpty() ? QString() : " in " + object.ns);
}

// The server's message is left out, as it can quote the request's body.
QString describeRefusals(const Habit& habit)
{
    std::map<int, qint64> counts;
    for (const Entry* write : *habit.writes)
        ++counts[write->code];
    QStringList answers;
    for (const auto& [code, count] : counts) {
        const QString status = (QString::number(code) + u' ' + refusalFor(code).name).trimmed();
        answers.append(u"%1 (%2)"_s.arg(status, counted(count, u"time"_s)));
    }
    return u"The server answered %1."_s.arg(listed(answers));
}

QString describeProof(const Habit& habit)
{
    const auto all = [&](auto predicate) { return std::ranges::all_of(*habit.writes, predicate); };
    if (habit.verdict == Verdict::Rejected)
        return describeRefusals(habit);
    if (habit.verdict == Verdict::EmptyPatch) {
        return all([](const Entry* write) { return write->body == Body::EmptyObject; })
            ? u"Each empty patch had the body {}, and the server accepted it."_s
            : u"No empty patch held an operation that changes anything, and the server accepted each."_s;
    }
    return all([](const Entry* write) { return write->returnedVersion != 0; })
        ? u"Each unchanged write returned a resourceVersion that the object already had."_s
        : u"After each unchanged write the object still had its resourceVersion: a later write sent it again, and was accepted."_s;
}

bool looksLikeHelmOperator(const LoggedClient& client, const Entry& write)
{
    const bool anonymousGoClient
        = client.user.startsWith(u"system:serviceaccount:") && client.userAgent.startsWith(u"Go-http-client/");
    return write.body != Body::NoOperations && (anonymousGoClient || client.userAgent.startsWith(u"helm-operator"));
}

QString adviceFor(Verdict verdict, const LoggedClient& client, const Entry& write)
{
    if (verdict == Verdict::Rejected)
        return QString::fromLatin1(refusalFor(write.code).advice);
    if (verdict == Verdict::Unchanged)
        return u"The client should compare what it wants with the live object, allowing for the server's defaults, and write only when they differ."_s;
    if (looksLikeHelmOperator(client, write)) {
        return u"This looks like the Helm operator of Operator SDK, which before v1.8.1 patches every object of a "
               "release on each reconcile. If it is, rebuild the operator on helm-operator v1.8.1 or later. A longer "
               "--reconcile-period only thins the traffic, and no change to the object helps."_s;
    }
    return u"The client should skip the request when the patch it computed is empty. No change to the object helps."_s;
}

QStringList describeSource(const Habit& habit, const LoggedClient& client, const WasteDetail& detail)
{
    QStringList lines;
    const Entry& first = *habit.writes->front();
    if (habit.count() == 1 && first.received != 0)
        lines.append(u"Sent at %1."_s.arg(formatTime(first.time())));
    else if (first.received != 0)
        lines.append(u"Sent from %1 to %2."_s.arg(formatTime(first.time()), formatTime(habit.writes->back()->time())));
    if (!client.subresource.isEmpty())
        lines.append("Subresource: " + client.subresource);
    if (!client.impersonated.isEmpty())
        lines.append("Acting as: " + client.impersonated);
    if (!detail.userAgent.isEmpty())
        lines.append("User agent: " + detail.userAgent);
    if (!detail.sampleAuditId.isEmpty())
        lines.append("Sample audit ID: " + detail.sampleAuditId);
    return lines;
}

} // namespace

std::optional<Finding> findWastedWrites(const Ledger& ledger, const Waste& waste, qint64 writesOfUser)
{
    std::vector<Habit> habits;
    if (!waste.empty.empty())
        habits.push_back({Verdict::EmptyPatch, &waste.empty});
    if (waste.unchanged.size() >= habitThreshold)
        habits.push_back({Verdict::Unchanged, &waste.unchanged});
    if (waste.rejected.size() >= habitThreshold)
        habits.push_back({Verdict::Rejected, &waste.rejected});
    if (habits.empty())
        return std::nullopt;
    std::stable_sort(habits.begin(), habits.end(),
                     [](const Habit& a, const Habit& b) { return a.count() > b.count(); });

    const Habit& chief = habits.front();
    const Entry& sample
        = typicalWrite(chief, [](const Entry& write) { return qint64(write.client) << 16 | write.code; });
    const LoggedClient client = ledger.clientOf(sample);
    Finding finding{.rule = Rule::WastedWrites,
                    .verdict = chief.verdict,
                    .object = ledger.objectOf(sample),
                    .advice = adviceFor(chief.verdict, client, sample),
                    .writers = {{client.user}}};
    QStringList sent;
    for (const Habit& habit : habits) {
        finding.count += habit.count();
        finding.evidence.append(describeProof(habit));
        sent.append(describeHabit(habit));
    }
    finding.severity = finding.count >= qint64(habitThreshold) ? Severity::Warning : Severity::Info;

    auto detail = std::make_shared<WasteDetail>();
    detail->share = double(finding.count) / double(writesOfUser);
    detail->userAgent = client.userAgent;
    detail->sampleAuditId = ledger.auditIdOf(sample);
    measurePeriod(chief, *detail);

    const QString period = detail->period && habits.size() == 1 ? ", " + detail->describePeriod() : QString();
    finding.summary = u"%1 sent %2 %3%4."_s.arg(client.user, describeTarget(finding.object), listed(sent), period);
    finding.evidence.append(
        u"That is %1 of this user's %2."_s.arg(describeShare(detail->share), counted(writesOfUser, u"write"_s)));
    finding.evidence.append(describeSource(chief, client, *detail));
    finding.detail = std::move(detail);
    return finding;
}

} // namespace tidewatch::audit
