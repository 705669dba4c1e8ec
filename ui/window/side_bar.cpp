#include "ui/window/side_bar.h"

#include "core/base/text.h"
#include "ui/widgets/glyphs.h"
#include "ui/widgets/layout.h"

#include <QAbstractButton>
#include <QPainter>

namespace tidewatch {

class SideBar::Entry : public QAbstractButton {
public:
    Entry(const QString& name, const QString& key)
        : m_icon(name)
    {
        setObjectName("go:" + name);
        setText(capitalized(name));
        setToolTip(plainToolTip(u"%1 (%2)"_s.arg(text(), key)));
        setFixedHeight(36);
        setFocusPolicy(Qt::TabFocus);
        setAttribute(Qt::WA_Hover);
    }

    void setCount(const PageCount& count)
    {
        const QString text = count.count == 0 ? QString()
            : count.count > 999               ? u"999+"_s
                                              : QString::number(count.count);
        const Tone tone = count.worst <= Tone::Unknown ? count.worst : Tone::Neutral;
        if (text == m_count && tone == m_tone)
            return;
        m_count = text;
        m_tone = tone;
        setAccessibleDescription(text);
        update();
    }

protected:
    void paintEvent(QPaintEvent*) override
    {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(hasFocus() ? QPen(colors().accent) : QPen(Qt::NoPen));
        if (isChecked() || underMouse())
            painter.setBrush(isChecked() ? colors().selection : colors().hover);
        painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), cornerRadius, cornerRadius);

        paintIcon(painter, QRect(10, 9, 18, 18), m_icon, isChecked() ? colors().accent : colors().muted);
        paintText(painter, rect().adjusted(38, 0, 0, 0), text(), TextStyle::Strong,
                  isChecked() ? colors().accent : colors().text);

        if (m_tone != Tone::Neutral) {
            const int left = width() - 6 - badgeWidth(m_tone, m_count);
            return paintBadge(painter, rect().adjusted(left, 0, 0, 0), m_tone, m_count);
        }
        paintText(painter, rect().adjusted(0, 0, -15, 0), m_count, TextStyle::Caption, colors().muted, Qt::ElideNone,
                  Qt::AlignRight);
    }

private:
    QString m_icon;
    QString m_count;
    Tone m_tone = Tone::Neutral;
};

SideBar::SideBar()
    : m_pageLines(vbox(2))
{
    setObjectName("sideBar");
    setFixedWidth(fixedWidth);
    auto* settings = new Entry(u"settings"_s, u"Ctrl+,"_s);
    connect(settings, &Entry::clicked, this, &SideBar::settingsChosen);

    auto* lines = vbox({m_pageLines, BoxItem::filler(0), settings}, 0, this);
    lines->setContentsMargins(space::small, space::small, space::small, space::small);
}

void SideBar::addPage(Page* page)
{
    auto* entry = new Entry(page->objectName(), QString::number(m_entries.size()));
    entry->setCheckable(true);
    entry->setAutoExclusive(true);
    connect(entry, &Entry::clicked, this, [this, page] { emit pageChosen(page); });
    m_pageLines->addWidget(entry);
    m_entries.insert(page, entry);
}

void SideBar::refresh(const Page* current)
{
    for (const auto& [page, entry] : m_entries.asKeyValueRange()) {
        entry->setVisible(page->isOffered());
        entry->setCount(page->count());
    }
    m_entries.value(current)->setChecked(true);
}

} // namespace tidewatch
