#pragma once

#include <QVersionNumber>

#include <optional>

namespace tidewatch {

/// "v8.5.1" of "mirror:5000/acme/db:v8.5.1@sha256:...". Empty if there is none.
QString imageTag(const QString& image);
/// 1.1.0 of "v1.1.0-beta.3". A private build number or `latest` names no release.
std::optional<QVersionNumber> parseRelease(const QString& tag);
/// The release that an image's tag names.
std::optional<QVersionNumber> imageRelease(const QString& image);

} // namespace tidewatch
