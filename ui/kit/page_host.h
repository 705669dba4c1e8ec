#pragma once

#include "core/domain/state.h"
#include "ui/kit/fix_options.h"
#include "ui/kit/settings.h"

namespace tidewatch {

class Session;

/// What a page may ask of the window.
class PageHost {
public:
    virtual ~PageHost() = default;

    /// What the pages were last told. It is that of the context in focus, and empty between two contexts.
    virtual const State& state() const = 0;
    /// Null without one. Do not keep it: another context is another session.
    virtual Session* session() const = 0;

    virtual const Settings& settings() const = 0;
    /// Applies and saves them.
    virtual void changeSettings(const Settings& settings) = 0;

    /// Why no fix can be started now, as a sentence; empty if one can.
    virtual QString whyActionsAreOff() const = 0;
    /// Opens the confirmation dialog. The helper image comes from the settings.
    virtual void reviewFix(const ActionRequest& request, const QList<FixOption>& options) = 0;

    virtual bool canReveal(const ObjectRef& object) const = 0;
    /// Goes to the object's row: on the page in sight if it has one, else on the first page that does.
    virtual void reveal(const ObjectRef& object) = 0;
    /// Goes to the page of the finding's rule.
    virtual void reveal(const Finding& finding) = 0;
};

} // namespace tidewatch
