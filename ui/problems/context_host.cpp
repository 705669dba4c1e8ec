#include "ui/problems/context_host.h"

#include "models/fleet/known_objects.h"

#include <algorithm>

namespace tidewatch {

ContextHost::ContextHost(PageHost& window, std::function<void(const Finding&)> select)
    : m_window(window)
    , m_select(std::move(select))
{
}

bool ContextHost::takeFocus()
{
    SessionLink* wanted = m_link;
    if (wanted)
        fleet().focus(*wanted);
    return wanted && wanted == &m_window.link();
}

// These three copy their argument: a change of focus draws the row that holds it anew.
void ContextHost::reviewFix(const ActionRequest& request)
{
    if (const ActionRequest copy = request; takeFocus()) // NOLINT(performance-unnecessary-copy-initialization)
        m_window.reviewFix(copy);
}

void ContextHost::reveal(const ObjectRef& object)
{
    if (const ObjectRef copy = object; takeFocus()) // NOLINT(performance-unnecessary-copy-initialization)
        m_window.reveal(copy);
}

void ContextHost::revealOn(Page* page, const ObjectRef& object)
{
    if (const ObjectRef copy = object; takeFocus()) // NOLINT(performance-unnecessary-copy-initialization)
        m_window.revealOn(page, copy);
}

bool ContextHost::canReveal(const ObjectRef& object) const
{
    if (isInFocus())
        return m_window.canReveal(object);
    // The pages hold only the context in focus.
    const std::shared_ptr<const PartReport> report = state().parts.value(object.ns);
    const auto isIt = [&](const KnownObject& known) {
        return known.object.kind == object.kind && known.object.name == object.name;
    };
    return object.kind == "Node"_L1 || (report && std::ranges::any_of(knownObjects({{object.ns, report}}), isIt));
}

} // namespace tidewatch
