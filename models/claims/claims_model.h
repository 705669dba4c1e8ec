#pragma once

#include "core/rules/claims/endangered_volume.h"
#include "core/rules/claims/starved_claim.h"
#include "models/keyed_model.h"

#include <QSet>

namespace tidewatch {

/// A leftover claim, a released or endangered volume, or a starved claim.
struct ClaimRow {
    Finding finding;
    QString ns; ///< for a volume, its claim's
    QString cluster;
    QList<ObjectRef> waiting; ///< the starved claims that this leftover would satisfy

    const Leftover* leftover() const { return finding.detailAs<Leftover>(); }
    const Starvation* starvation() const { return finding.detailAs<Starvation>(); }
    const Endangerment* endangerment() const { return finding.detailAs<Endangerment>(); }
    /// Null for a claim that has none.
    const Volume* volume() const;
};

/// What the leftovers of one storage class hold, and what is asked of it.
struct ClassSpace {
    QString storageClass;
    Quantity safe;
    Quantity review;
    Quantity held;
    Quantity wanted;
    int starvedClaims = 0;

    friend bool operator==(const ClassSpace&, const ClassSpace&) = default;
};

Tone claimTone(const Finding& finding);
/// Of its namespace's findings, the claims that can be deleted in one batch with this one, itself among them. Empty
/// unless it is safe.
QList<Finding> safeCompanions(const Finding& claim, QList<Finding> findings);

/// Grouped by cluster. A leftover's row names those who wait for it, in whatever namespace they are.
class ClaimsModel : public KeyedModel<ClaimRow> {
public:
    explicit ClaimsModel(QObject* parent = nullptr);

    /// Takes the findings about claims and volumes, and ignores the others. Nothing shows before commit().
    void setFindings(const QString& part, const QList<Finding>& findings);
    /// False if there was nothing to do.
    bool commit();

    /// Those that someone is waiting for first, then by the space that is safe to free.
    QList<ClassSpace> spaceByClass() const;

private:
    QHash<QString, QList<ClaimRow>> m_rows;
    QSet<QString> m_changed;
};

} // namespace tidewatch
