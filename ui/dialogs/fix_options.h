#pragma once

#include "core/domain/plan.h"
#include "core/domain/state.h"
#include "ui/widgets/layout.h"

namespace tidewatch {

/// The choices at the top of the fix dialog, which follow from the request. Each control has its option's key as its
/// object name.
class FixOptions : public Card {
    Q_OBJECT
public:
    FixOptions(ActionRequest request, const State& state);

    const ActionRequest& request() const { return m_request; }
    /// A consent has its box in sight while the plan needs it, or while it is given.
    void showConsents(const QList<Plan::Need>& needs);
    bool hasChoices() const;

signals:
    void edited();

private:
    template <typename T>
    void edit(T ActionRequest::*member, const T& value);
    void add(QWidget* control);
    void addClaimChoices(const State& state);
    QWidget* makeControl(const ActionOption& option, bool ActionRequest::*member);
    QWidget* makeControl(const ActionOption& option, std::optional<Quantity> ActionRequest::*member);
    QWidget* makeControl(const ActionOption& option, Duration ActionRequest::*member);
    QWidget* makeKeepOrDestroy();

    ActionRequest m_request;
    QList<std::pair<Consent, QWidget*>> m_consents;
};

} // namespace tidewatch
