#pragma once

#include <QDialog>

#include <functional>

class QLineEdit;
class QListWidget;

namespace tidewatch {

class Label;

/// Somewhere to go, or something to do.
struct Jump {
    QString title;
    QString note; ///< searched too: its kind and place, or its key
    std::function<void()> go;
    bool available = true; ///< one that is not comes last, and says so
};

/// Finds a jump by a few typed words, and takes it on Enter.
class JumpDialog : public QDialog {
public:
    /// Among equal matches, the earlier one comes first.
    JumpDialog(QList<Jump> jumps, QWidget* parent);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void search(const QString& text);
    void takeCurrent();

    QList<Jump> m_jumps;
    QLineEdit* m_words;
    QListWidget* m_list;
    Label* m_hint;
};

} // namespace tidewatch
