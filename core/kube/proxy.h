#pragma once

#include "core/base/result.h"

#include <QProcessEnvironment>
#include <QUrl>

namespace tidewatch::kube {

/// The proxy that kubectl would take to `server`, spelled for libcurl; empty for none. libcurl reads the same
/// variables by other rules, so it is never left to choose.
Result<QUrl> chooseProxy(const QUrl& server, const QString& proxyUrl, const QProcessEnvironment& environment);

} // namespace tidewatch::kube
