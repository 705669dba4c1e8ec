#include "ui/widgets/label.h"

#include "core/base/names.h"

#include <QHelpEvent>
#include <QPainter>
#include <QRegularExpression>
#include <QStyle>
#include <QToolTip>

namespace tidewatch {
namespace {

constexpr Named<Ink> inkNames[] = {{Ink::Normal, "normal"}, {Ink::Muted, "muted"},     {Ink::Accent, "accent"},
                                   {Ink::Good, "good"},     {Ink::Warning, "warning"}, {Ink::Critical, "critical"}};

// A label breaks lines only between words, and would clip a hash. So a word of 48 or more may break every 16.
QString breakable(QString text)
{
    if (text.size() < 48)
        return text;
    static const QRegularExpression longWord(uR"((?:\G(?!\A)|(?<![^\s/-])(?=[^\s/-]{48}))([^\s/-]{16})(?=[^\s/-]))"_s);
    return text.replace(longWord, u"\\1\u200b"_s);
}

} // namespace

Label::Label(const QString& text, TextStyle style, Ink ink)
{
    setTextFormat(Qt::PlainText);
    setTextInteractionFlags(Qt::TextSelectableByMouse);
    setFocusPolicy(Qt::NoFocus);
    setWordWrap(true);
    setFont(fontOf(style));
    setProperty("ink", nameIn(inkNames, ink));
    setText(text);
}

void Label::setText(const QString& text)
{
    QLabel::setText(breakable(printableLines(text)));
}

void Label::showText(const QString& text)
{
    setText(text);
    setVisible(!text.isEmpty());
}

void Label::setInk(Ink ink)
{
    const QString name = nameIn(inkNames, ink);
    if (property("ink") == name)
        return;
    setProperty("ink", name);
    style()->unpolish(this);
    style()->polish(this);
    update();
}

Label* Label::oneLine()
{
    setWordWrap(false);
    setTextInteractionFlags(Qt::NoTextInteraction);
    setFixedHeight(fontMetrics().height());
    return this;
}

QSize Label::minimumSizeHint() const
{
    return {std::min(40, QLabel::minimumSizeHint().width()), fontMetrics().height()};
}

bool Label::isCutOff() const
{
    return !wordWrap() && (sizeHint().width() > width() || text().contains(u'\n'));
}

bool Label::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip || !toolTip().isEmpty() || !isCutOff())
        return QLabel::event(event);
    QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), plainToolTip(text().remove(u'\u200b')), this);
    return true;
}

void Label::paintEvent(QPaintEvent* event)
{
    if (!isCutOff())
        return QLabel::paintEvent(event);
    QPainter painter(this);
    painter.drawText(contentsRect(), int(alignment()),
                     fontMetrics().elidedText(text().simplified(), Qt::ElideRight, contentsRect().width()));
}

Label* sectionHeading(const QString& text)
{
    return (new Label(text, TextStyle::Caption, Ink::Muted))->oneLine();
}

} // namespace tidewatch
