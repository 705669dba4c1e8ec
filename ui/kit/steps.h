#pragma once

#include "core/domain/finding.h"

class QWidget;

namespace tidewatch {

class PageHost;

/// With the flags that bind a pasted command to the host's context.
QString boundCommand(const PageHost& host, const ManualStep& step);
/// A numbered sentence, and below it the command, if there is one, with a button that copies it.
QWidget* stepLine(qsizetype number, const QString& text, const QString& command);

} // namespace tidewatch
