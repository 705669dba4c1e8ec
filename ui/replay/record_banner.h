#pragma once

#include "core/session/recorder.h"
#include "models/cell.h"

#include <QFrame>

namespace tidewatch {

class Button;
class Glyph;
class Label;

/// Starts a recording, shows it while it runs, and then says where it is. It goes on whatever the window shows.
class RecordBanner : public QFrame {
    Q_OBJECT
public:
    RecordBanner();

    bool isRecording() const { return m_recorder != nullptr; }
    /// Asks for a file, and records the context and namespaces of this session to it.
    void offer(Session& session);
    void stop();

signals:
    void openWanted(const QStringList& paths);

private:
    void start(const QString& path, const Session& followed);
    void showProgress();
    void present(Tone tone, const QString& text);

    std::unique_ptr<Recorder> m_recorder;
    QString m_saved;
    Glyph* m_glyph;
    Label* m_text;
    Button* m_stop;
    Button* m_open;
    Button* m_dismiss;
};

} // namespace tidewatch
