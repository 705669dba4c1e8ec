#include "ui/widgets/empty_state.h"

#include "core/base/text.h"
#include "ui/widgets/glyphs.h"
#include "ui/widgets/layout.h"

#include <QPainter>

namespace tidewatch {

class EmptyState::Emblem : public QWidget {
public:
    QString icon;
    Tone tone = Tone::Neutral;

protected:
    void paintEvent(QPaintEvent*) override
    {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(Qt::NoPen);
        painter.setBrush(tintOf(tone));
        painter.drawEllipse(rect());
        paintIcon(painter, rect().adjusted(14, 14, -14, -14), icon, colorOf(tone));
    }
};

EmptyState::EmptyState()
    : m_emblem(new Emblem)
    , m_title(new Label({}, TextStyle::Lead))
    , m_text(new Label({}, TextStyle::Body, Ink::Muted))
    , m_content(vbox(space::medium))
    , m_buttons(hbox())
{
    m_emblem->setFixedSize(56, 56);
    m_title->setAlignment(Qt::AlignHCenter);
    m_text->setAlignment(Qt::AlignHCenter);
    m_buttons->addStretch();
    m_buttons->addStretch();

    auto* middle = new QWidget;
    middle->setFixedWidth(520);
    auto* lines = vbox(space::small, middle);
    lines->addStretch(4);
    lines->addWidget(m_emblem, 0, Qt::AlignHCenter);
    lines->addSpacing(space::small);
    lines->addWidget(m_title);
    lines->addWidget(m_text);
    lines->addSpacing(space::tight);
    lines->addLayout(m_content);
    lines->addSpacing(space::tight);
    lines->addLayout(m_buttons);
    lines->addStretch(5);
    hbox(0, this)->addWidget(middle);
}

void EmptyState::set(const QString& icon, const QString& title, const QString& text, Tone tone)
{
    m_emblem->icon = icon;
    m_emblem->tone = tone;
    m_emblem->update();
    m_title->setText(title);
    m_text->setText(text);
}

void EmptyState::setFilteredOut(const QString& filter, int hiddenRows)
{
    set(u"search"_s, u"Nothing matches “%1”"_s.arg(filter),
        u"The filter hides %1. Press Esc to clear it."_s.arg(counted(hiddenRows, u"row"_s)));
}

void EmptyState::addContent(QWidget* content)
{
    m_content->addWidget(content);
}

void EmptyState::addButton(QWidget* button)
{
    m_buttons->insertWidget(m_buttons->count() - 1, button);
}

} // namespace tidewatch
