#include "ui/widgets/step_card.h"

#include "ui/widgets/button.h"
#include "ui/widgets/code_box.h"
#include "ui/widgets/glyphs.h"

namespace tidewatch {

StepCard::StepCard(int number, const QString& title, const QString& request, const QString& requestBody)
    : m_state(new Badge)
    , m_note(new Label)
{
    auto* heading = hbox({{new Label(u"%1.  %2"_s.arg(QString::number(number), title), TextStyle::Strong), 1},
                          {m_state, 0, Qt::AlignTop}});

    auto* line = new Label(request, TextStyle::Code, Ink::Muted);
    auto* bodySwitch = new Button(u"body%1"_s.arg(number), u"Show body"_s, Button::Role::Link);
    auto* bodyBox = new CodeBox(requestBody, 24);
    auto* requestLine = hbox({{line, 1}, {bodySwitch, 0, Qt::AlignTop}}, space::medium);

    body()->setSpacing(6);
    body()->setContentsMargins(space::medium, 10, space::medium, 10);
    body()->addLayout(heading);
    body()->addLayout(requestLine);
    body()->addWidget(bodyBox);
    body()->addWidget(m_note);
    line->setVisible(!request.isEmpty());
    bodyBox->hide();
    m_note->hide();

    bodySwitch->setVisible(!requestBody.isEmpty());
    connect(bodySwitch, &Button::clicked, this, [bodySwitch, bodyBox] {
        bodyBox->setVisible(bodyBox->isHidden());
        bodySwitch->setText(bodyBox->isHidden() ? u"Show body"_s : u"Hide body"_s);
    });
}

void StepCard::setState(Tone tone, const QString& word, const QString& note)
{
    m_state->set(tone, word);
    m_note->setInk(tone == Tone::Critical ? Ink::Critical : Ink::Normal);
    m_note->showText(note);
}

void StepCard::addRemark(const QString& text)
{
    body()->addWidget(new Label(text, TextStyle::Small, Ink::Muted));
}

} // namespace tidewatch
