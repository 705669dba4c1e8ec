#include "ui/widgets/action_bar.h"

#include "ui/widgets/button.h"
#include "ui/widgets/layout.h"

#include <algorithm>

namespace tidewatch {

ActionBar::ActionBar()
    : m_tools(hbox())
    , m_buttonBox(hbox())
    , m_note(new Label({}, TextStyle::Small, Ink::Muted))
{
    m_note->setObjectName("actionNote");
    m_note->oneLine()->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    vbox({footerStrip({m_tools, {m_note, 1}, m_buttonBox})}, 0, this);
    hide();
}

void ActionBar::setOffers(const QList<Offer>& offers, const QString& whyOff, const QStringList& whyDenied)
{
    const bool sameButtons = std::ranges::equal(offers, m_offers, [](const Offer& a, const Offer& b) {
        return a.request.action == b.request.action && a.title == b.title;
    });
    m_offers = offers;
    if (!sameButtons) {
        clearLayout(m_buttonBox);
        m_buttons.clear();
        for (qsizetype index = 0; index < offers.size(); ++index) {
            auto* button = new Button(toString(offers[index].request.action), offers[index].title + u'…',
                                      index == 0 ? Button::Role::Primary : Button::Role::Normal);
            connect(button, &Button::clicked, this, [this, index] { emit chosen(Offer(m_offers[index])); });
            m_buttonBox->insertWidget(0, button);
            m_buttons.append(button);
        }
    }
    QString note;
    for (qsizetype index = 0; index < offers.size(); ++index) {
        const QString reason = whyOff.isEmpty() ? whyDenied.value(index) : whyOff;
        m_buttons[index]->setEnabled(reason.isEmpty());
        m_buttons[index]->setToolTip(plainToolTip(reason.isEmpty() ? offers[index].title : reason));
        if (note.isEmpty())
            note = reason;
    }

    if (note.isEmpty())
        note = u"Nothing is written until you confirm the plan."_s;
    m_note->setText(offers.isEmpty() ? QString() : note);
    m_note->setMinimumWidth(whyOff.isEmpty() || offers.isEmpty() ? 0 : m_note->sizeHint().width());
    setVisible(!offers.isEmpty() || m_tools->count() > 0);
}

void ActionBar::addTool(QWidget* tool)
{
    m_tools->addWidget(tool);
}

} // namespace tidewatch
