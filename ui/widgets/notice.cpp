#include "ui/widgets/notice.h"

#include "ui/widgets/glyphs.h"
#include "ui/widgets/layout.h"

#include <QPainter>

namespace tidewatch {

Notice::Notice()
    : m_box(hbox(10, this))
    , m_glyph(new Glyph(m_tone, 16))
    , m_heading(new Label({}, TextStyle::Strong))
    , m_text(new Label)
{
    m_box->setContentsMargins(space::medium, 10, space::medium, 10);
    m_box->addWidget(m_glyph, 0, Qt::AlignTop);
    m_box->addLayout(vbox({m_heading, m_text}, space::tight), 1);
    hide();
}

void Notice::set(Tone tone, const QString& heading, const QString& text)
{
    m_tone = tone;
    m_glyph->setTone(tone);
    m_heading->showText(heading);
    m_text->showText(text);

    const bool wanted = !heading.isEmpty() || !text.isEmpty();
    if (parentWidget() || !wanted)
        setVisible(wanted);
    else // showing it now would open a window: let the layout that takes it do so
        setAttribute(Qt::WA_WState_ExplicitShowHide, false);
    update();
}

void Notice::addControl(QWidget* control)
{
    m_box->addWidget(control, 0, Qt::AlignTop);
}

QString Notice::text() const
{
    return (m_heading->text() + u'\n' + m_text->text()).trimmed();
}

void Notice::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(washed(fillOf(m_tone), 0.3));
    painter.setBrush(washed(fillOf(m_tone), 0.08));
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), cornerRadius, cornerRadius);
}

} // namespace tidewatch
