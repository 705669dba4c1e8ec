#pragma once

#include "ui/widgets/layout.h"

namespace tidewatch {

class Badge;

/// One step of a plan: what it does, its request, and how it stands.
class StepCard : public Card {
public:
    StepCard(int number, const QString& title, const QString& request, const QString& requestBody);

    void setState(Tone tone, const QString& word, const QString& note);
    void addRemark(const QString& text);

private:
    Badge* m_state;
    Label* m_note;
};

} // namespace tidewatch
