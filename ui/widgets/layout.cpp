#include "ui/widgets/layout.h"

#include "ui/widgets/button.h"
#include "ui/widgets/glyphs.h"

#include <QDialog>
#include <QScrollArea>

namespace tidewatch {
namespace {

template <typename Box>
Box* makeBox(BoxItems items, int spacing, QWidget* parent)
{
    auto* box = new Box(parent);
    box->setContentsMargins({});
    box->setSpacing(spacing);
    for (const BoxItem& item : items) {
        if (item.widget)
            box->addWidget(item.widget, item.stretch, item.alignment);
        else if (item.layout)
            box->addLayout(item.layout, item.stretch);
        else
            box->addStretch(item.stretch);
    }
    return box;
}

} // namespace

QVBoxLayout* vbox(int spacing, QWidget* parent)
{
    return makeBox<QVBoxLayout>({}, spacing, parent);
}

QHBoxLayout* hbox(int spacing, QWidget* parent)
{
    return makeBox<QHBoxLayout>({}, spacing, parent);
}

QVBoxLayout* vbox(BoxItems items, int spacing, QWidget* parent)
{
    return makeBox<QVBoxLayout>(items, spacing, parent);
}

QHBoxLayout* hbox(BoxItems items, int spacing, QWidget* parent)
{
    return makeBox<QHBoxLayout>(items, spacing, parent);
}

QWidget* asWidget(QLayout* layout)
{
    auto* widget = new QWidget;
    widget->setLayout(layout);
    return widget;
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

QFrame* footerStrip(BoxItems items)
{
    auto* strip = new QFrame;
    strip->setProperty("part", "footer");
    hbox(items, space::small, strip)->setContentsMargins(space::page, 10, space::page, 10);
    return strip;
}

QFrame* dialogFooter(QDialog* dialog, QPushButton* accept)
{
    auto* cancel = new Button("cancel", u"Cancel"_s);
    QObject::connect(cancel, &Button::clicked, dialog, &QDialog::reject);
    QObject::connect(accept, &Button::clicked, dialog, &QDialog::accept);
    QFrame* footer = footerStrip({BoxItem::filler(0), cancel, accept});
    footer->setParent(dialog);
    accept->setDefault(true);
    return footer;
}

QWidget* glyphLine(Tone tone, const QString& text, Ink ink)
{
    auto* glyph = new Glyph(tone);
    glyph->alignWith(TextStyle::Body);
    return asWidget(hbox({{glyph, 0, Qt::AlignTop}, {new Label(text, TextStyle::Body, ink), 1}}));
}

QWidget* linkedLine(Tone tone, QWidget* link, const QString& text)
{
    auto* glyph = new Glyph(tone);
    glyph->alignWith(TextStyle::Lead);
    auto* words = vbox({link, new Label(text, TextStyle::Small, Ink::Muted)}, 2);
    return asWidget(hbox({{glyph, 0, Qt::AlignTop}, {words, 1}}));
}

QWidget* bulletList(const QStringList& items)
{
    auto* lines = vbox(6);
    for (const QString& item : items) {
        Label* bullet = (new Label(u"•"_s, TextStyle::Body, Ink::Muted))->oneLine();
        lines->addLayout(hbox({{bullet, 0, Qt::AlignTop}, {new Label(item), 1}}));
    }
    return asWidget(lines);
}

QWidget* section(const QString& heading, QWidget* content)
{
    return asWidget(vbox({sectionHeading(heading), content}, 6));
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
