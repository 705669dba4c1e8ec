#include "ui/kit/page.h"

#include "ui/kit/finding_view.h"
#include "ui/kit/session_link.h"

namespace tidewatch {

const State& PageHost::state() const
{
    return link().state();
}

Session* PageHost::session() const
{
    return link().session();
}

Page::Page(const char* view, PageHost& host, QList<Rule> rules)
    : m_host(host)
    , m_rules(std::move(rules))
{
    setObjectName(view);
}

Picture Page::makePicture(PageHost&)
{
    return {};
}

bool Page::isReady() const
{
    return m_host.link().hasData();
}

} // namespace tidewatch
