#pragma once

#include "core/domain/plan.h"
#include "core/mirror/records/claim.h"
#include "core/rules/claims/leftover.h"

namespace tidewatch {

/// What the journal keeps of a deleted claim: enough to finish its release, or to bring it back.
struct DeletionRecord {
    QString claimUid;
    QString volumeUid;
    QString cluster;
    Verdict verdict = Verdict::Review;
    StringMap labels;
    StringMap annotations;
    QStringList accessModes;
    std::optional<Quantity> request;
    /// Set if the journal ends at the intent, so that the request may never have been sent.
    std::optional<Time> intendedOnly;

    /// Whether the claim that left this volume behind was `safe` at the moment it went.
    bool provesSafe(const Volume& volume) const;
};

/// Notes in the plan that its next step deletes this claim.
void recordDeletion(Plan& plan, const Claim& claim, const Leftover& leftover);
/// Those whose request was sent, or may have been. Newest first.
QList<DeletionRecord> recordedDeletions(const QList<JournalRun>& journal);
std::optional<DeletionRecord> recordedDeletion(const QList<JournalRun>& journal, const QString& claimUid);

bool mayHaveBeenSent(const JournalStep& step);

} // namespace tidewatch
