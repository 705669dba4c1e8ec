#pragma once

#include "ui/kit/page.h"

namespace tidewatch {

struct PageKind {
    QString view;
    Page* (*make)(PageHost& host);
};

template <typename P>
PageKind pageKind()
{
    return {QString::fromLatin1(P::view), [](PageHost& host) -> Page* { return new P(host); }};
}

/// In the side bar's order, which also gives them the keys from 0 on. The window opens on the second.
QList<PageKind> allPages();

} // namespace tidewatch
