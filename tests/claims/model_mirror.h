#pragma once

#include "core/mirror/snapshot.h"
#include "core/operators/catalogue.h"
#include "tests/claims/operator_model.h"

namespace tidewatch::testing::model {

inline constexpr QLatin1StringView modelNamespace("shop");

Time timeOf(int minutes);

/// Keeps a snapshot of the model's objects. It builds records directly, since JSON would cost most of the run.
class ModelMirror {
public:
    /// An operator's Deployment is often out of the user's sight.
    ModelMirror(bool advancedSet, bool operatorInSight);

    void update(const Objects& objects);
    const Snapshot& snapshot() const { return m_snapshot; }

private:
    void replace(const Resource* resource, const ObjectPtr& object);

    const Resource* m_setResource;
    bool m_operatorInSight;
    Snapshot m_snapshot{standardCatalogue()};
    Objects m_shown{.operatorRunning = false};
};

/// `view` with one kind as it was in `past`, and marked so if the mirror has noticed.
void showAsItWas(Snapshot& view, Kind kind, const Snapshot& past, Coverage::State state);

} // namespace tidewatch::testing::model
