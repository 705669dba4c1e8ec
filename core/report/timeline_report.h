#pragma once

#include "core/report/markup.h"
#include "core/report/story.h"
#include "core/timeline/excerpt.h"

namespace tidewatch {

QJsonObject toJson(const timeline::Excerpt& excerpt);
QString toMarkdown(const timeline::Excerpt& excerpt, const QString& title);
/// The report of one object, which ends with its timeline.
QString toMarkdown(const Story& story, const timeline::Excerpt& past);
QString toHtml(const Story& story, const timeline::Excerpt& past);

namespace report {
void writeExcerpt(Markup& markup, const timeline::Excerpt& excerpt, int level, const QString& title);
void writeStory(Markup& markup, const Story& story, const timeline::Excerpt& past);
} // namespace report

} // namespace tidewatch
