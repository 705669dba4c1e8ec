#include "ui/kit/copy_finding_button.h"

#include "core/report/report.h"
#include "ui/kit/page_host.h"
#include "ui/widgets/glyphs.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QTimer>

namespace tidewatch {

CopyFindingButton::CopyFindingButton(PageHost& host)
    : Button(u"Copy as Markdown"_s, Role::Quiet)
    , m_host(host)
{
    setObjectName("copyFinding");
    setIcon(themedIcon(u"copy"_s));
    connect(this, &Button::clicked, this, &CopyFindingButton::copy);
    hide();
}

void CopyFindingButton::present(const std::optional<Finding>& finding)
{
    m_finding = finding;
    setVisible(finding.has_value());
}

void CopyFindingButton::copy()
{
    const Session* session = m_host.session();
    if (!m_finding || !session)
        return;
    QGuiApplication::clipboard()->setText(toMarkdown(reportOf(*session), *m_finding));
    setIcon(themedIcon(u"check"_s));
    QTimer::singleShot(1500ms, this, [this] { setIcon(themedIcon(u"copy"_s)); });
}

} // namespace tidewatch
