#pragma once

#include <QFrame>

class QTextEdit;

namespace tidewatch {

/// A command, a request or a server's answer, in a fixed font, with a button that copies it. It is as tall as its
/// text, up to `mostLines`, and scrolls past that.
class CodeBox : public QFrame {
public:
    explicit CodeBox(const QString& text = {}, int mostLines = 16);

    void setText(const QString& text);
    QString text() const { return m_text; }

private:
    QString m_text;
    QTextEdit* m_view;
};

} // namespace tidewatch
