#include "core/audit/tally.h"

#include "core/audit/wasted_writes.h"
#include "core/base/text.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace tidewatch::audit {
namespace {

using Entries = std::vector<const Entry*>;

/// Calls `visit(first, last)` for each run of entries with an equal, known version.
template <typename Version, typename Visit>
void forEachVersion(const Entries& history, Version versionOf, Visit visit)
{
    std::vector<size_t> order;
    for (size_t index = 0; index < history.size(); ++index) {
        if (versionOf(*history[index]) != 0)
            order.push_back(index);
    }
    const auto version = [&](size_t index) { return versionOf(*history[index]); };
    std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return version(a) < version(b); });
    for (auto first = order.begin(); first != order.end();) {
        const auto last = std::find_if(first, order.end(), [&](size_t i) { return version(i) != version(*first); });
        visit(first, last);
        first = last;
    }
}

/// Which writes in one object's history provably changed nothing. Of the writes that share a version at most one
/// made a change. Where they overlap in time the log cannot say which, so each user is given the benefit once.
std::vector<bool> proveUnchanged(const Ledger& ledger, const Entries& history)
{
    std::vector<bool> unchanged(history.size());
    std::vector<quint32> excused;
    const auto excuse = [&](const Entry& entry) {
        if (std::ranges::find(excused, ledger.userOf(entry)) != excused.end())
            return false;
        excused.push_back(ledger.userOf(entry));
        return true;
    };

    // The version that came back was the one sent, or had been returned before.
    const auto returned = [](const Entry& entry) {
        return entry.succeeded() && entry.returnedVersion != 0 ? quint64(entry.uid) << 32 | entry.returnedVersion : 0;
    };
    forEachVersion(history, returned, [&](auto first, auto last) {
        excused.clear();
        for (qint64 knownSince = INT64_MAX; first != last; ++first) {
            const Entry& entry = *history[*first];
            if (entry.modifies())
                unchanged[*first]
                    = entry.sentVersion == entry.returnedVersion || knownSince <= entry.received || !excuse(entry);
            knownSince = std::min(knownSince, entry.finished());
        }
    });

    // A later write sent the same version and was accepted, so the object still had it.
    const auto sent = [](const Entry& entry) { return entry.modifies() ? entry.sentVersion : 0; };
    forEachVersion(history, sent, [&](auto first, auto last) {
        excused.clear();
        for (qint64 heldUntil = INT64_MIN; last != first;) {
            const Entry& entry = *history[*--last];
            if (entry.returnedVersion == 0)
                unchanged[*last] = entry.finished() <= heldUntil || !excuse(entry);
            heldUntil = std::max(heldUntil, entry.received);
        }
    });
    return unchanged;
}

class Tally {
public:
    explicit Tally(const Ledger& ledger)
        : m_ledger(ledger)
    {
    }

    AuditReport run()
    {
        for (const Entry& entry : m_ledger.entries())
            countWrite(entry);
        Entries history;
        for (const Entry& entry : m_ledger.entries()) {
            if (!history.empty() && history.back()->object != entry.object) {
                judge(history);
                history.clear();
            }
            if (entry.object != 0)
                history.push_back(&entry);
        }
        judge(history);
        rank();
        noteLimits();
        return std::move(m_report);
    }

private:
    struct User {
        UserWrites totals;
        QList<Finding> findings;
    };

    void countWrite(const Entry& entry)
    {
        if (entry.verb == Verb::Get)
            return;
        ++m_report.writes;
        ++m_users[m_ledger.userOf(entry)].totals.writes;
        if (entry.received != 0) {
            m_report.firstWrite = std::min(m_report.firstWrite.value_or(entry.time()), entry.time());
            m_report.lastWrite = std::max(m_report.lastWrite.value_or(entry.time()), entry.time());
        } else {
            ++m_withoutTime;
        }
    }

    void judge(const Entries& history)
    {
        const std::vector<bool> unchanged = proveUnchanged(m_ledger, history);
        std::map<quint32, Waste> wasteByUser;
        for (size_t index = 0; index < history.size(); ++index) {
            const Entry& entry = *history[index];
            if (entry.verb == Verb::Get)
                continue;
            const auto waste = [&]() -> Waste& { return wasteByUser[m_ledger.userOf(entry)]; };
            const bool empty = entry.body == Body::EmptyObject || entry.body == Body::NoOperations
                || (entry.body == Body::EmptyButMutated && unchanged[index]);
            if (entry.code >= 400)
                waste().rejected.push_back(&entry);
            else if (entry.modifies() && empty)
                waste().empty.push_back(&entry);
            else if (unchanged[index])
                waste().unchanged.push_back(&entry);
            else
                countUnproven(entry);
        }
        for (const auto& [number, waste] : wasteByUser) {
            User& user = m_users[number];
            if (auto finding = findWastedWrites(m_ledger, waste, user.totals.writes)) {
                user.totals.wasted += finding->count;
                user.findings.append(std::move(*finding));
            }
        }
    }

    void countUnproven(const Entry& entry)
    {
        if (entry.code == 0)
            ++m_withoutStatus;
        else if (entry.modifies() && entry.body == Body::EmptyButMutated)
            ++m_mutated;
        else if (entry.modifies() && entry.verb == Verb::Patch && entry.body == Body::NotLogged)
            ++m_withoutBody;
        else if (entry.modifies() && entry.returnedVersion == 0)
            ++m_withoutResponse;
    }

    void rank()
    {
        std::vector<User*> users;
        for (auto& [number, user] : m_users) {
            user.totals.name = m_ledger.userName(number);
            user.totals.objects = user.findings.size();
            users.push_back(&user);
        }
        std::sort(users.begin(), users.end(), [](const User* a, const User* b) {
            return std::tie(b->totals.wasted, a->totals.name) < std::tie(a->totals.wasted, b->totals.name);
        });
        for (User* user : users) {
            std::sort(user->findings.begin(), user->findings.end(), [](const Finding& a, const Finding& b) {
                return a.count != b.count ? a.count > b.count : worseFirst(a, b);
            });
            m_report.users.append(user->totals);
            m_report.wasted += user->totals.wasted;
            m_report.findings.append(std::move(user->findings));
        }
    }

    void noteLimits()
    {
        const auto note = [this](qint64 count, const QString& noun, const QString& plural, const QString& sentence) {
            if (count > 0)
                m_report.notes.append(sentence.arg(counted(count, noun, plural)));
        };
        note(
            m_withoutBody, u"patch"_s, u"patches"_s,
            u"The log has no request body for %1, so it cannot show which were empty. Audit level Request logs bodies."_s);
        note(
            m_withoutResponse, u"write"_s, {},
            u"The log has no response for %1, so it cannot show which changed nothing. Audit level RequestResponse logs responses."_s);
        note(m_mutated, u"empty patch"_s, u"empty patches"_s,
             u"An admission webhook added a change to %1, which therefore did not count as wasted."_s);
        note(
            m_withoutTime, u"write"_s, {},
            u"The time of %1 is missing or ambiguous, so their order and period are unknown. Export times in UTC, as 2025-03-01T14:00:00Z."_s);
        note(m_withoutStatus, u"write"_s, {},
             u"The log has no status code for %1, which therefore did not count as wasted."_s);
    }

    const Ledger& m_ledger;
    AuditReport m_report;
    std::map<quint32, User> m_users;
    qint64 m_withoutBody = 0;
    qint64 m_withoutResponse = 0;
    qint64 m_withoutStatus = 0;
    qint64 m_withoutTime = 0;
    qint64 m_mutated = 0;
};

} // namespace

AuditReport tally(const Ledger& ledger)
{
    return Tally(ledger).run();
}

} // namespace tidewatch::audit
