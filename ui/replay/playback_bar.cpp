#include "ui/replay/playback_bar.h"

#include "core/session/session.h"
#include "ui/kit/fleet.h"
#include "ui/widgets/button.h"
#include "ui/widgets/glyphs.h"
#include "ui/widgets/layout.h"

#include <QComboBox>
#include <QProxyStyle>
#include <QSlider>

namespace tidewatch {
namespace {

constexpr Duration sliderStep = 100ms;

/// A click on the track goes there, as in any player.
class JumpingSliderStyle : public QProxyStyle {
public:
    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* more) const override
    {
        return hint == SH_Slider_AbsoluteSetButtons ? int(Qt::LeftButton)
                                                    : QProxyStyle::styleHint(hint, option, widget, more);
    }
};

int stepsIn(Duration duration)
{
    return int(std::min<qint64>((duration + sliderStep - 1ms) / sliderStep, std::numeric_limits<int>::max()));
}

/// "0:42", "1:05:00"
QString stopwatchText(Duration duration)
{
    const std::chrono::hh_mm_ss parts(duration);
    const auto padded = [](qint64 number) { return QString::number(number).rightJustified(2, u'0'); };
    const QString minutes = duration >= 1h
        ? QString::number(parts.hours().count()) + u':' + padded(parts.minutes().count())
        : QString::number(parts.minutes().count());
    return minutes + u':' + padded(parts.seconds().count());
}

} // namespace

PlaybackBar::PlaybackBar(PageHost& host)
    : m_host(host)
    , m_source(new Badge)
    , m_description((new Label({}, TextStyle::Body, Ink::Muted))->oneLine())
    , m_play(new Button("play", u"Play"_s))
    , m_slider(new QSlider(Qt::Horizontal))
    , m_elapsed((new Label)->oneLine())
    , m_speed(new QComboBox)
    , m_controls(makeControls())
{
    setObjectName("playback");
    setProperty("part", "footer");
    auto* live = new Button("goLive", u"Go to the live cluster"_s, Button::Role::Link);
    connect(live, &Button::clicked, this, [&host] { host.fleet().leaveFiles(); });

    auto* heading = hbox({m_source, {m_description, 1}, live});
    auto* lines = vbox({heading, m_controls}, space::small, this);
    lines->setContentsMargins(space::page, 10, space::page, 10);
    hide();
}

QWidget* PlaybackBar::makeControls()
{
    m_play->setMinimumWidth(92);
    m_slider->setObjectName("time");
    m_slider->setAccessibleName(u"Time in the recording"_s);
    m_slider->setSingleStep(stepsIn(1s));
    auto* jumping = new JumpingSliderStyle;
    jumping->setParent(this);
    m_slider->setStyle(jumping);
    m_speed->setObjectName("speed");
    m_speed->setAccessibleName(u"Speed"_s);
    for (const int speed : {1, 5, 20, 100})
        m_speed->addItem(u"%1×"_s.arg(speed), speed);

    connect(m_play, &Button::clicked, this, &PlaybackBar::playOrPause);
    connect(m_slider, &QSlider::valueChanged, this, &PlaybackBar::seekTo);
    connect(m_speed, &QComboBox::activated, this, [this] {
        if (playback().speed > 0)
            m_host.session()->play(m_speed->currentData().toInt());
    });

    return asWidget(hbox({m_play, {m_slider, 1}, m_elapsed, m_speed}, space::medium));
}

Playback PlaybackBar::playback() const
{
    return m_host.state().connection.playback.value_or(Playback());
}

bool PlaybackBar::canPlay() const
{
    return m_host.session() && playback().end > playback().start;
}

void PlaybackBar::playOrPause()
{
    m_sought.reset();
    if (canPlay())
        m_host.session()->play(playback().speed > 0 ? 0 : m_speed->currentData().toInt());
}

void PlaybackBar::seekTo(int step)
{
    if (!canPlay())
        return;
    m_sought = std::min(playback().start + step * sliderStep, playback().end);
    m_host.session()->play(0);
    m_host.session()->seek(*m_sought);
}

void PlaybackBar::refresh()
{
    const Playback shown = playback();
    setVisible(!shown.paths.isEmpty());
    const bool isRead = m_host.state().connection.phase == Connection::Phase::Live;
    m_source->setVisible(isRead);
    m_source->set(shown.cutOff ? Tone::Warning : Tone::Info, shown.title());
    m_description->setText(isRead ? shown.describe() : QString());
    m_controls->setVisible(canPlay());
    if (!canPlay() || m_sought == shown.position)
        m_sought.reset();
    if (canPlay())
        showPosition(shown);
}

void PlaybackBar::showPosition(const Playback& playback)
{
    m_play->setText(playback.speed > 0 ? u"Pause"_s : u"Play"_s);
    m_play->setIcon(themedIcon(playback.speed > 0 ? u"pause"_s : u"play"_s));
    const QString length = stopwatchText(playback.end - playback.start);
    const auto elapsedText = [&](const QString& elapsed) { return u"%1 of %2"_s.arg(elapsed, length); };
    m_elapsed->setText(elapsedText(stopwatchText(playback.position - playback.start)));
    // As wide as its widest text, so that the slider keeps its length.
    m_elapsed->setFixedWidth(m_elapsed->fontMetrics().horizontalAdvance(elapsedText(length)) + space::medium);

    const QSignalBlocker ownMove(m_slider);
    m_slider->setMaximum(stepsIn(playback.end - playback.start));
    m_slider->setPageStep(std::max(m_slider->maximum() / 10, m_slider->singleStep()));
    if (!m_sought && !m_slider->isSliderDown())
        m_slider->setValue(stepsIn(playback.position - playback.start));
}

} // namespace tidewatch
