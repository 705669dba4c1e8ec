#include "ui/shell/page.h"

namespace tidewatch {

QList<Page*> createPages([[maybe_unused]] PageHost& host)
{
    QList<Page*> pages;
    return pages;
}

} // namespace tidewatch
