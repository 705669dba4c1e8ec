#include "ui/claims/space_strip.h"

#include "core/base/text.h"
#include "ui/widgets/glyphs.h"
#include "ui/widgets/layout.h"

#include <QPainter>
#include <QPainterPath>

namespace tidewatch {
namespace {

constexpr qsizetype mostClassCards = 3;

class SpaceBar : public QWidget {
public:
    explicit SpaceBar(ClassSpace space)
        : m_space(std::move(space))
    {
        setFixedHeight(6);
    }

protected:
    void paintEvent(QPaintEvent*) override
    {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        QPainterPath track;
        track.addRoundedRect(rect(), height() / 2.0, height() / 2.0);
        painter.setClipPath(track);
        painter.fillRect(rect(), colors().sunken);
        const auto total = double(std::max<qint64>(1, (m_space.safe + m_space.review + m_space.held).bytes()));
        double left = 0;
        for (const auto& [size, color] : {std::pair(m_space.safe, colors().good),
                                          {m_space.review, colors().warning},
                                          {m_space.held, colors().faint}}) {
            const double share = width() * double(size.bytes()) / total;
            painter.fillRect(QRectF(left, 0, share, height()), color);
            left += share;
        }
    }

private:
    ClassSpace m_space;
};

QString describeClassSpace(const ClassSpace& space)
{
    QStringList parts;
    for (const auto& [size, words] :
         {std::pair(space.safe, " safe to free"), {space.review, " to review"}, {space.held, " on hold"}}) {
        if (size > Quantity())
            parts.append(size.describe() + words);
    }
    return parts.isEmpty() ? u"No leftovers"_s : parts.join(u" · ");
}

QWidget* classCard(const ClassSpace& space, const Prices& prices)
{
    auto* title = hbox();
    title->addWidget(
        (new Label(space.storageClass.isEmpty() ? u"No class"_s : space.storageClass, TextStyle::Strong))->oneLine(),
        1);
    title->addStrut(badgeHeight);
    if (space.starvedClaims > 0)
        title->addWidget(new Badge(
            Tone::Warning, u"%1 wanted by %2"_s.arg(space.wanted.describe(), counted(space.starvedClaims, u"PVC"_s))));
    Label* amounts = (new Label(describeClassSpace(space), TextStyle::Body, Ink::Muted))->oneLine();
    amounts->setObjectName("space:" + space.storageClass);

    auto* card = new Card;
    card->setMaximumWidth(420);
    card->body()->setSpacing(space::tight + 2);
    card->body()->addLayout(title);
    card->body()->addWidget(new SpaceBar(space));
    card->body()->addWidget(amounts);
    if (const qint64 bytes = (space.safe + space.review).bytes(); bytes > 0 && prices.contains(space.storageClass)) {
        const double cost = double(bytes) / double(1 << 30) * prices.value(space.storageClass);
        card->body()->addWidget(
            (new Label(u"What is not on hold costs %1 a month"_s.arg(cost, 0, 'f', 2), TextStyle::Body, Ink::Muted))
                ->oneLine());
    }
    return card;
}

} // namespace

SpaceStrip::SpaceStrip()
{
    hbox(space::medium, this);
    hide();
}

void SpaceStrip::setSpace(const QList<ClassSpace>& classes, const Prices& prices)
{
    if (m_classes == classes && m_prices == prices)
        return;
    m_classes = classes;
    m_prices = prices;
    auto* line = static_cast<QBoxLayout*>(layout());
    clearLayout(line);
    for (const ClassSpace& space : classes.mid(0, mostClassCards))
        line->addWidget(classCard(space, prices), 1);
    if (classes.size() > mostClassCards) {
        QStringList others;
        for (const ClassSpace& space : classes.mid(mostClassCards))
            others.append(space.storageClass + u": "_s + describeClassSpace(space));
        Label* more = (new Label(u"and %1"_s.arg(counted(others.size(), u"more class"_s, u"more classes"_s)),
                                 TextStyle::Body, Ink::Muted))
                          ->oneLine();
        more->setToolTip(plainToolTip(others.join(u'\n')));
        line->addWidget(more);
    }
    line->addStretch();
    setVisible(!classes.isEmpty());
}

} // namespace tidewatch
