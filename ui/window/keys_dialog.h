#pragma once

#include "ui/window/menu_bar.h"

namespace tidewatch {

/// Opens the list of commands and their keys.
void showKeys(const QList<MenuBar::Command>& commands, QWidget* window);

} // namespace tidewatch
