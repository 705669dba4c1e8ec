#pragma once

#include "core/report/report.h"

namespace tidewatch::testing {

/// What the rules say of a cluster with a contested Service, a retired claim and a stuck expansion.
Report troubledReport(const QString& context = u"prod"_s);
/// Adds a fight over `field`, with a watch that was interrupted in the middle.
void addFight(Report& report, const QString& field = u"metadata.labels[pool]"_s, const QString& writer = u"pools"_s);

/// A document as a reader's program sees it.
struct Rendered {
    QStringList elements; ///< each start tag, with the names of its attributes: "a href"
    QStringList code;     ///< the content of each pre
    QString text;         ///< with single spaces
    QString error;
};
Rendered renderedHtml(const QString& html);
/// By cmark-gfm, the library behind GitHub's Markdown, with raw HTML allowed and every extension on.
Rendered renderedMarkdown(const QString& markdown);
bool hasMarkdownRenderer();

} // namespace tidewatch::testing
