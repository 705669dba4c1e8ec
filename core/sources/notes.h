#pragma once

#include "core/sources/source.h"

namespace tidewatch {

/// A sentence for each reason why some of these questions have no answer. None makes a result incomplete.
QStringList notesOn(const QList<Question>& questions, const Snapshot& snapshot);

} // namespace tidewatch
