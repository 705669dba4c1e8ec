#pragma once

#include "ui/widgets/label.h"

#include <QBoxLayout>
#include <QFrame>

class QDialog;
class QPushButton;
class QScrollArea;

namespace tidewatch {

/// Layouts with no margins. With a parent, they become its layout.
QVBoxLayout* vbox(int spacing = space::small, QWidget* parent = nullptr);
QHBoxLayout* hbox(int spacing = space::small, QWidget* parent = nullptr);
/// Removes all that the layout holds. Safe from a signal of one of its widgets.
void clearLayout(QLayout* layout);

/// Scrolls up and down only.
QScrollArea* scrolling(QWidget* content);
QFrame* divider();
/// A strip along the bottom of a pane or dialog, with a QHBoxLayout for its buttons.
QFrame* footerStrip();
/// Cancel, and the default button, which accepts the dialog.
QFrame* dialogFooter(QDialog* dialog, QPushButton* accept);

/// A glyph and a wrapping sentence: a line of a checklist.
QWidget* glyphLine(Tone tone, const QString& text, Ink ink = Ink::Normal);
/// A glyph, a link, and a small sentence below that.
QWidget* linkedLine(Tone tone, QWidget* link, const QString& text);
QWidget* bulletList(const QStringList& items);
/// A heading above its content.
QWidget* section(const QString& heading, QWidget* content);

/// A rounded, outlined box.
class Card : public QFrame {
public:
    explicit Card(const QString& heading = {});
    QVBoxLayout* body() const { return m_body; }

private:
    QVBoxLayout* m_body;
};

} // namespace tidewatch
