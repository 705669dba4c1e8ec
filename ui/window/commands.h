#pragma once

#include "ui/window/jump_dialog.h"

namespace tidewatch {

class Banners;
class CurrentSettings;
class FixDesk;
class Fleet;
class Navigator;
class Opener;
class PageHost;
class PlaybackBar;
class RecordBanner;
class TopBar;

/// Every command of the window, a line each, and what they act on. It must outlive the menus that it fills.
struct Commands {
    PageHost& host;
    Fleet& fleet;
    CurrentSettings& settings;
    FixDesk& fixes;
    Opener& opener;
    Navigator& navigator;
    Banners& banners;
    TopBar& topBar;
    PlaybackBar& playback;
    RecordBanner& recording;

    void fillFileMenu() const;
    void fillViewMenu() const;
    void fillHelpMenu() const;
    /// What Ctrl+K offers.
    QList<Jump> jumps() const;
};

} // namespace tidewatch
