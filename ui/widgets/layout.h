#pragma once

#include "ui/widgets/label.h"

#include <QBoxLayout>
#include <QFrame>

class QDialog;
class QPushButton;
class QScrollArea;

namespace tidewatch {

/// A widget or a layout, with its share of the spare room in a row or column.
struct BoxItem {
    // Implicit, so that one with no share needs no braces.
    BoxItem(QWidget* widget, int stretch = 0, Qt::Alignment alignment = {})
        : widget(widget)
        , stretch(stretch)
        , alignment(alignment)
    {
    }
    BoxItem(QLayout* layout, int stretch = 0)
        : layout(layout)
        , stretch(stretch)
    {
    }
    /// Empty room.
    static BoxItem filler(int stretch = 1) { return {static_cast<QWidget*>(nullptr), stretch}; }

    QWidget* widget = nullptr;
    QLayout* layout = nullptr;
    int stretch;
    Qt::Alignment alignment;
};
using BoxItems = std::initializer_list<BoxItem>;

/// Layouts with no margins. With a parent, they become its layout.
QVBoxLayout* vbox(int spacing = space::small, QWidget* parent = nullptr);
QHBoxLayout* hbox(int spacing = space::small, QWidget* parent = nullptr);
QVBoxLayout* vbox(BoxItems items, int spacing = space::small, QWidget* parent = nullptr);
QHBoxLayout* hbox(BoxItems items, int spacing = space::small, QWidget* parent = nullptr);
/// A plain widget with that layout.
QWidget* asWidget(QLayout* layout);
/// Removes all that the layout holds. Safe from a signal of one of its widgets.
void clearLayout(QLayout* layout);

/// Scrolls up and down only.
QScrollArea* scrolling(QWidget* content);
QFrame* divider();
/// A strip along the bottom of a pane or dialog, with a QHBoxLayout for its buttons.
QFrame* footerStrip(BoxItems items = {});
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
