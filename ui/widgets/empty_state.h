#pragma once

#include "ui/widgets/label.h"

class QHBoxLayout;
class QVBoxLayout;

namespace tidewatch {

/// Fills a pane that has nothing to show: an icon, what the matter is, and what to do next.
class EmptyState : public QWidget {
public:
    EmptyState();

    /// `icon` is a file in resources/icons, without its ending.
    void set(const QString& icon, const QString& title, const QString& text, Tone tone = Tone::Neutral);
    void setFilteredOut(const QString& filter, int hiddenRows);
    /// Between the text and the buttons.
    void addContent(QWidget* content);
    void addButton(QWidget* button);
    QString title() const { return m_title->text(); }

private:
    class Emblem;

    Emblem* m_emblem;
    Label* m_title;
    Label* m_text;
    QVBoxLayout* m_content;
    QHBoxLayout* m_buttons;
};

} // namespace tidewatch
