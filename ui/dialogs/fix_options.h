#pragma once

#include "core/actions/action_request.h"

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
FixOption consentToDestroyOption(const QString& text = u"Destroy the data for good"_s);
/// "acceptRisk"
FixOption acceptRiskOption(const QString& text = u"I have read the risk, and accept it"_s);
/// "snapshotFirst"
FixOption snapshotOption();
/// "size"; it takes effect on Enter or on leaving the field.
FixOption sizeOption();

/// The request that an offer starts as. It never accepts a risk or destroys data: the user has to tick that.
ActionRequest requestFor(const ObjectRef& target, const Offer& offer);
/// A control for each flag that the offer needs, and for deleting a claim the choice to keep its data.
QList<FixOption> optionsFor(const Offer& offer);

} // namespace tidewatch
