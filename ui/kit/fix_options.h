#pragma once

#include "core/domain/action_request.h"

#include <functional>

class QWidget;

namespace tidewatch {

/// Changes the request under review. The dialog then forgets what was typed, and plans again.
using EditRequest = std::function<void(const std::function<void(ActionRequest&)>& change)>;
/// Makes a control at the top of the confirmation dialog. It shows `request`, and calls `edit` when the user changes
/// it.
using FixOption = std::function<QWidget*(const ActionRequest& request, const EditRequest& edit)>;

// A control names its flag, as the refusals that ask for it do. Its object name is given for tests.

/// Keep the data or destroy it: "keepData", "destroyData".
FixOption keepOrDestroyOption();
/// For an action that can only destroy: "destroyData".
FixOption consentToDestroyOption();
/// "acceptRisk". The dialog adds it by itself, where the plan turns on it.
FixOption acceptRiskOption();
/// "snapshotFirst"
FixOption snapshotOption();
/// "size"; it takes effect on Enter or on leaving the field.
FixOption sizeOption();

/// The request that an offer starts as. It never accepts a risk or destroys data: the user has to tick that.
ActionRequest requestFor(const ObjectRef& target, const Offer& offer);
/// The choices that the offer leaves open: a size, and whether to destroy the data.
QList<FixOption> optionsFor(const Offer& offer);

} // namespace tidewatch
