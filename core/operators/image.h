#pragma once

#include <QVersionNumber>

#include <optional>

namespace tidewatch {

/// "v8.5.1" of "mirror:5000/pingcap/tikv:v8.5.1@sha256:...". Empty if there is none.
QString imageTag(const QString& image);
/// The release that an image's tag names. A private build number or `latest` names none.
std::optional<QVersionNumber> imageRelease(const QString& image);

} // namespace tidewatch
