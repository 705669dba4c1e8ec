#pragma once

#include "ui/kit/page_host.h"

#include <QFrame>

class QComboBox;
class QSlider;

namespace tidewatch {

class Badge;
class Button;
class Label;

/// Says which file is shown and moves through a recording's time. Hidden while the cluster is live.
class PlaybackBar : public QFrame {
public:
    explicit PlaybackBar(PageHost& host);

    void refresh();
    bool canPlay() const;
    void playOrPause();

private:
    QWidget* makeControls();
    void showPosition(const Playback& playback);
    void seekTo(int step);
    Playback playback() const;

    PageHost& m_host;
    Badge* m_source;
    Label* m_description;
    Button* m_play;
    QSlider* m_slider;
    Label* m_elapsed;
    QComboBox* m_speed;
    QWidget* m_controls;
    std::optional<Time> m_sought; ///< asked for and not yet shown, so the handle stays where the user put it
};

} // namespace tidewatch
