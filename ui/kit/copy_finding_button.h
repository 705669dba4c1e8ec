#pragma once

#include "core/domain/finding.h"
#include "ui/widgets/button.h"

namespace tidewatch {

class PageHost;

/// Puts one finding on the clipboard as Markdown. It is hidden while there is none.
class CopyFindingButton : public Button {
public:
    explicit CopyFindingButton(PageHost& host);

    void present(const std::optional<Finding>& finding);

private:
    void copy();

    PageHost& m_host;
    std::optional<Finding> m_finding;
};

} // namespace tidewatch
