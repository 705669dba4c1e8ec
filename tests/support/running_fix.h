#pragma once

#include "core/session/fix.h"
#include "core/session/session.h"
#include "tests/sandbox/waiting.h"

namespace tidewatch::testing {

/// A fix, and a user who confirms whatever it plans.
class RunningFix {
public:
    RunningFix(Session& session, const ActionRequest& request)
        : m_fix(session, request)
    {
        QObject::connect(&m_fix, &Fix::planned, &m_fix, [this](const Preview& preview) {
            if (!preview.obstacle)
                m_confirmation = preview.plan.confirmation;
        });
        QObject::connect(&m_fix, &Fix::finished, &m_fix, [this](const Outcome& outcome) { m_outcome = outcome; });
    }

    /// False if the fix ends without a plan that can be confirmed.
    bool awaitPlan() const
    {
        return sandbox::waitUntil([this] { return !m_confirmation.isEmpty() || m_outcome; }) && !m_outcome;
    }
    void confirm() { m_fix.confirm(m_confirmation); }
    /// The outcome's word.
    QString finish() const
    {
        const bool ended = sandbox::waitUntil([this] { return m_outcome.has_value(); });
        return ended && m_outcome ? toString(m_outcome->kind) : u"never finished"_s;
    }
    QString confirmAndFinish()
    {
        if (awaitPlan())
            confirm();
        return finish();
    }
    Fix& fix() { return m_fix; }
    bool hasEnded() const { return m_outcome.has_value(); }
    QString message() const { return m_outcome ? m_outcome->message : QString(); }

private:
    Fix m_fix;
    QString m_confirmation;
    std::optional<Outcome> m_outcome;
};

} // namespace tidewatch::testing
