#pragma once

#include "core/kube/discovery.h"
#include "core/mirror/store.h"

#include <QMap>
#include <QTimer>

#include <memory>
#include <vector>

namespace tidewatch {

/// Lists the kinds of records/surveyed.h into a store, and again every little while for as long as they are wanted.
/// A server can have hundreds of custom kinds, so none is watched.
class Survey : public QObject {
    Q_OBJECT
public:
    Survey(kube::Client& client, Store& store);
    ~Survey() override;

    /// Replaces what was wanted for this namespace.
    void want(const QString& ns, const QList<Kind>& kinds);
    /// Lists all that is wanted again now. It is pending until then.
    void refresh();
    /// Whether something is wanted that has neither arrived nor failed.
    bool isPending() const;

signals:
    void finished();

private:
    class Listing;
    /// A surveyed kind, and the namespace in which it has its coverage.
    using Place = std::pair<Kind, QString>;

    void startRound();
    void discovered(const Result<kube::Discovery>& result);
    void proceed();
    void finishRound();
    QStringList namespacesOfRound() const;
    Coverage coverageOfCustomKinds(const QString& ns) const;
    Coverage coverageOfClones() const;
    void forgetUnlistedKinds();

    kube::Client& m_client;
    Store& m_store;
    QMap<QString, QList<Place>> m_wanted; ///< by the namespace that wants them
    QList<Place> m_answered;
    QList<Place> m_round; ///< empty between rounds
    Result<kube::Discovery> m_discovery = kube::Discovery();
    std::vector<std::unique_ptr<Listing>> m_listings;
    QList<std::pair<const Resource*, QString>> m_filled; ///< the lists of which the store has objects
    QTimer m_nextRound;
    QTimer m_listingEnded;
    kube::CallPtr m_discovering;
};

} // namespace tidewatch
