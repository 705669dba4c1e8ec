#include "ui/replay/record_banner.h"

#include "core/base/text.h"
#include "ui/widgets/button.h"
#include "ui/widgets/glyphs.h"
#include "ui/widgets/layout.h"

#include <QDateTime>
#include <QFileDialog>
#include <QRegularExpression>

namespace tidewatch {
namespace {

QString suggestedRecordingName(QString context)
{
    static const QRegularExpression unusual(u"[^A-Za-z0-9_.-]+"_s);
    return u"%1-%2.tidewatch"_s.arg(context.replace(unusual, u"-"_s).right(60),
                                    QDateTime::currentDateTimeUtc().toString(u"yyyyMMdd-HHmmss"));
}

QString sentenceOf(const Error& error)
{
    return capitalized(error.message()) + (error.hint.isEmpty() ? QString() : u". "_s + error.hint);
}

} // namespace

RecordBanner::RecordBanner()
    : m_glyph(new Glyph)
    , m_text((new Label({}, TextStyle::Strong))->oneLine())
    , m_stop(new Button("stopRecording", u"Stop and save"_s, Button::Role::Link))
    , m_open(new Button("openRecording", u"Open it"_s, Button::Role::Link))
    , m_dismiss(new Button("dismissRecording", u"Dismiss"_s, Button::Role::Link))
{
    setObjectName("recording");
    setProperty("part", "footer");
    auto* line = hbox({m_glyph, {m_text, 1}, m_stop, m_open, m_dismiss}, space::small, this);
    line->setContentsMargins(space::page, 10, space::page, 10);
    hide();
    connect(m_stop, &Button::clicked, this, &RecordBanner::stop);
    connect(m_open, &Button::clicked, this, [this] {
        hide();
        emit openWanted({m_saved});
    });
    connect(m_dismiss, &Button::clicked, this, &QWidget::hide);
}

void RecordBanner::offer(Session& session)
{
    auto* dialog = new QFileDialog(window(), u"Record to a file"_s);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->selectFile(suggestedRecordingName(session.state().connection.context));
    connect(dialog, &QFileDialog::fileSelected, &session, [this, &session](const QString& path) {
        // The dialog has asked before replacing it.
        if (QFileInfo(path).isFile())
            QFile::remove(path);
        start(path, session);
    });
    dialog->open();
}

void RecordBanner::start(const QString& path, const Session& followed)
{
    m_saved.clear();
    Result<std::unique_ptr<Recorder>> started = Recorder::start(path, followed.options());
    if (!started)
        return present(Tone::Warning, sentenceOf(started.error()));
    m_recorder = std::move(*started);
    Session* own = &m_recorder->session();
    // It sends the same dry runs, so the same switch binds it. With that out of reach, it sends none.
    connect(&followed, &Session::readOnlyChanged, own, &Session::setReadOnly);
    connect(&followed, &QObject::destroyed, own, [own] { own->setReadOnly(true); });
    connect(own, &Session::updated, this, &RecordBanner::showProgress, Qt::QueuedConnection);
    showProgress();
}

void RecordBanner::showProgress()
{
    if (!m_recorder)
        return;
    if (m_recorder->failure())
        return stop();
    const Session& session = m_recorder->session();
    const QString progress = m_recorder->hasBegun()
        ? u"%1, %2"_s.arg(describeDuration(std::chrono::ceil<std::chrono::seconds>(m_recorder->length())),
                          counted(m_recorder->changes(), u"change"_s))
        : u"reading the first lists"_s;
    present(Tone::Busy,
            u"Recording %1 to %2 · %3"_s.arg(session.options().connection.context,
                                             QFileInfo(m_recorder->path()).fileName(), progress));
}

void RecordBanner::stop()
{
    const std::unique_ptr<Recorder> recorder = std::exchange(m_recorder, {});
    if (!recorder)
        return;
    if (const Result<> finished = recorder->finish(); !finished)
        return present(Tone::Warning, sentenceOf(finished.error()));
    m_saved = recorder->path();
    present(Tone::Good, u"Saved the recording as "_s + m_saved);
}

void RecordBanner::present(Tone tone, const QString& text)
{
    m_stop->setVisible(isRecording());
    m_open->setVisible(!m_saved.isEmpty());
    m_dismiss->setVisible(!isRecording());
    m_glyph->setTone(tone);
    m_text->setText(text);
    show();
}

} // namespace tidewatch
