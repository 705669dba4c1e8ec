#pragma once

#include "core/actions/preview.h"

#include <QWidget>

namespace tidewatch {

class StepCard;

/// A plan as the user reads it before confirming, and then the progress of its steps.
class PlanView : public QWidget {
public:
    explicit PlanView(const Preview& preview, QWidget* parent = nullptr);

    /// Leaves only the steps in sight.
    void showProgress();
    /// Returns the step's card, to scroll to.
    QWidget* setStatus(int step, const StepStatus& status);
    /// No step is under way any more, whatever it last said.
    void endProgress(Outcome::Kind outcome);

private:
    QWidget* makeSteps(const QList<StepPreview>& steps);

    QList<StepCard*> m_cards;
    QList<StepStatus> m_statuses;
    QList<QWidget*> m_forReview;
};

} // namespace tidewatch
