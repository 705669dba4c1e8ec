#pragma once

#include "core/base/object_ref.h"
#include "tests/sandbox/sandbox.h"

#include <QSet>

namespace tidewatch::testing {

/// Cluster shop/db on a real server, whose scaled-in claims come back to life and retire again. It knows by itself
/// which of them are safe to delete, and shares no code with the rules.
class ChangingCluster {
public:
    /// Why a claim is not safe. Each shows in one kind alone, so that a stale list of that kind would hide it.
    enum class Life { Mounted, InTemplate, StoreIsUp, Recreated, JustRetired };

    /// `serverClock` is how far the server's clock is to seem ahead of this machine's.
    ChangingCluster(sandbox::Sandbox& sandbox, std::chrono::seconds serverClock);

    QList<int> retiredOrdinals() const;
    QList<int> liveOrdinals() const { return m_lives.keys(); }
    QSet<QString> retiredUids() const;
    ObjectRef claim(int ordinal) const;
    bool exists(int ordinal) const;

    void revive(int ordinal, Life life);
    void retire(int ordinal);
    /// Puts a new, unmarked claim on the ordinal's volume, in place of any that is there.
    void recreate(int ordinal);

    /// "Kind name uid version" of every object of the kinds that change, from new lists. Sorted.
    QStringList freshList() const;
    static QStringList changingKinds();

private:
    fixtures::Manifest claimFixture(int ordinal) const;
    fixtures::Manifest userOf(int ordinal, Life life) const;
    void mark(int ordinal, std::chrono::seconds age) const;
    void setStore(int ordinal, const QJsonValue& store) const;
    void adopt(int ordinal);

    sandbox::Sandbox& m_sandbox;
    std::chrono::seconds m_serverClock;
    fixtures::Estate m_estate;
    QMap<int, QString> m_uids;
    QMap<int, Life> m_lives; ///< of the claims that are not retired
};

} // namespace tidewatch::testing
