#pragma once

#include "core/domain/state.h"

#include <functional>

class QWidget;

// What the fix dialog needs to know of the claims that it is to delete.
namespace tidewatch {

/// A box, named "choose:<claim>", for each safe claim that may be deleted with those of the request. Null if there is
/// nothing to choose. `choose` never gets an empty list.
QWidget* claimChooser(const ActionRequest& request, const State& state,
                      const std::function<void(const QList<ObjectRef>&)>& choose);
bool canSnapshot(const ObjectRef& claim, const State& state);
/// A starved claim that this one's space would satisfy.
std::optional<ObjectRef> claimWaitingFor(const ObjectRef& claim, const State& state);

} // namespace tidewatch
