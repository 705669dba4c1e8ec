#pragma once

#include "core/domain/plan.h"
#include "core/sources/source.h"

namespace tidewatch::gitops {

/// What addDeployers() reads about these writes. An answer can lead to further questions.
QList<Question> questionsAbout(const QList<kube::Write>& writes, const Snapshot& snapshot);

/// Says who deploys what the plan changes, and whether that will undo it. Gives the plan its patch for Git, and makes
/// it need consent where a revert would do harm and is certain, or cannot be ruled out for want of a read.
void addDeployers(Plan& plan, Action action, const Snapshot& snapshot);

} // namespace tidewatch::gitops
