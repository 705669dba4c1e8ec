#pragma once

#include "ui/widgets/table_view.h"

namespace tidewatch {

/// The contexts that the user last picked in the window, and what kubectl would have used then.
struct PickedContexts {
    QStringList names; ///< the one in focus first
    QString kubeconfigVariable;
    QString kubectlContext;
};

/// How the window was left. Unlike the settings, it is no loss to start without it.
struct WindowMemory {
    PickedContexts contexts;
    QString filter;
    QMap<QString, TableView::Arrangement> tables; ///< by accessible name
};

/// `$XDG_CONFIG_HOME/tidewatch/window.json`
QString windowMemoryPath();
/// Empty if the file is missing, damaged or of a newer format.
WindowMemory loadWindowMemory();
/// Leaves a file of a newer format alone.
void saveWindowMemory(const WindowMemory& memory);

} // namespace tidewatch
