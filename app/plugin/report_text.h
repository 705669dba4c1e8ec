#pragma once

#include "app/plugin/console.h"
#include "core/report/story.h"

namespace tidewatch::plugin {

/// A scan for a person to read: the clusters, each cause with its effects and what to do, and what was not checked.
void printReports(const Reports& reports);
/// The same for one object, with every detail.
void printStory(const Story& story);
void printContext(const Report& scanned);
void printSteps(const QList<ManualStep>& steps, const QStringList& connectionFlags);
void printOffers(const Console& console, const QList<Offer>& offers, const QStringList& connectionFlags);

} // namespace tidewatch::plugin
