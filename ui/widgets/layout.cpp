#include "ui/widgets/layout.h"

#include "ui/widgets/button.h"
#include "ui/widgets/glyphs.h"

#include <QDialog>
#include <QScrollArea>

namespace tidewatch {
namespace {

template <typename Box>
Box* makeBox(int spacing, QWidget* parent)
{
    auto* box = new Box(parent);
    box->setContentsMargins({});
    box->setSpacing(spacing);
    return box;
}

} // namespace

QVBoxLayout* vbox(int spacing, QWidget* parent)
{
    return makeBox<QVBoxLayout>(spacing, parent);
}

QHBoxLayout* hbox(int spacing, QWidget* parent)
{
    return makeBox<QHBoxLayout>(spacing, parent);
}

void clearLayout(QLayout* layout)
{
    while (QLayoutItem* item = layout->takeAt(0)) {
        if (QWidget* widget = item->widget()) {
            widget->hide();
            widget->deleteLater();
        } else if (item->layout()) {
            clearLayout(item->layout());
        }
        delete item;
    }
}

QScrollArea* scrolling(QWidget* content)
{
    auto* area = new QScrollArea;
    area->setFrameShape(QFrame::NoFrame);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    area->setFocusPolicy(Qt::TabFocus);
    area->setAccessibleName(u"Details"_s);
    area->setWidgetResizable(true);
    area->setWidget(content);
    area->viewport()->setObjectName("scrolled");
    content->setAutoFillBackground(false);
    return area;
}

QFrame* divider()
{
    auto* line = new QFrame;
    line->setProperty("part", "divider");
    line->setFixedHeight(1);
    return line;
}

QFrame* footerStrip()
{
    auto* strip = new QFrame;
    strip->setProperty("part", "footer");
    hbox(space::small, strip)->setContentsMargins(space::page, 10, space::page, 10);
    return strip;
}

QFrame* dialogFooter(QDialog* dialog, QPushButton* accept)
{
    auto* cancel = new Button("cancel", u"Cancel"_s);
    QObject::connect(cancel, &Button::clicked, dialog, &QDialog::reject);
    QObject::connect(accept, &Button::clicked, dialog, &QDialog::accept);
    QFrame* footer = footerStrip();
    footer->setParent(dialog);
    static_cast<QBoxLayout*>(footer->layout())->addStretch();
    footer->layout()->addWidget(cancel);
    footer->layout()->addWidget(accept);
    accept->setDefault(true);
    return footer;
}

QWidget* glyphLine(Tone tone, const QString& text, Ink ink)
{
    auto* line = new QWidget;
    auto* glyph = new Glyph(tone);
    glyph->alignWith(TextStyle::Body);
    auto* box = hbox(space::small, line);
    box->addWidget(glyph, 0, Qt::AlignTop);
    box->addWidget(new Label(text, TextStyle::Body, ink), 1);
    return line;
}

QWidget* linkedLine(Tone tone, QWidget* link, const QString& text)
{
    auto* glyph = new Glyph(tone);
    glyph->alignWith(TextStyle::Lead);
    auto* words = vbox(2);
    words->addWidget(link);
    words->addWidget(new Label(text, TextStyle::Small, Ink::Muted));
    auto* line = new QWidget;
    auto* box = hbox(space::small, line);
    box->addWidget(glyph, 0, Qt::AlignTop);
    box->addLayout(words, 1);
    return line;
}

QWidget* bulletList(const QStringList& items)
{
    auto* list = new QWidget;
    auto* lines = vbox(6, list);
    for (const QString& item : items) {
        auto* line = hbox();
        line->addWidget((new Label(u"•"_s, TextStyle::Body, Ink::Muted))->oneLine(), 0, Qt::AlignTop);
        line->addWidget(new Label(item), 1);
        lines->addLayout(line);
    }
    return list;
}

QWidget* section(const QString& heading, QWidget* content)
{
    auto* whole = new QWidget;
    auto* box = vbox(6, whole);
    box->addWidget(sectionHeading(heading));
    box->addWidget(content);
    return whole;
}

Card::Card(const QString& heading)
    : m_body(vbox(space::small, this))
{
    setProperty("part", "card");
    m_body->setContentsMargins(space::large, space::medium, space::large, space::medium);
    if (!heading.isEmpty())
        m_body->addWidget(sectionHeading(heading));
}

} // namespace tidewatch
