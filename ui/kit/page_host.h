#pragma once

#include "core/domain/action_request.h"
#include "core/domain/state.h"
#include "ui/kit/settings.h"

namespace tidewatch {

class Fleet;
class Page;
class Session;
class SessionLink;

/// What a page may ask of the window.
class PageHost {
public:
    virtual ~PageHost() = default;

    virtual Fleet& fleet() = 0;
    /// The context in focus. Do not keep it.
    virtual SessionLink& link() const = 0;
    /// What the pages were last told. It is empty between two contexts.
    const State& state() const;
    /// Null without one. Do not keep it: another context is another session.
    Session* session() const;

    virtual const Settings& settings() const = 0;
    /// Applies and saves them.
    virtual void changeSettings(const Settings& settings) = 0;

    /// Why no fix can be started now, as a sentence; empty if one can.
    QString whyActionsAreOff() const { return whyActionsAreOffIn(link()); }
    virtual QString whyActionsAreOffIn(const SessionLink& link) const = 0;
    /// Opens the confirmation dialog. The helper image comes from the settings.
    virtual void reviewFix(const ActionRequest& request) = 0;

    virtual void showContext(const QString& name) = 0;
    virtual void pickContexts() = 0;
    virtual bool canReveal(const ObjectRef& object) const = 0;
    /// Goes to the object's row: on the page in sight if it has one, else on the first page that does.
    virtual void reveal(const ObjectRef& object) = 0;
    /// Goes to the last page that shows the finding.
    virtual void reveal(const Finding& finding) = 0;
    virtual const QList<Page*>& pages() const = 0;
    virtual void revealOn(Page* page, const ObjectRef& object) = 0;
};

} // namespace tidewatch
