#pragma once

#include "core/domain/incident.h"
#include "core/domain/state.h"

#include <QJsonObject>

namespace tidewatch {

/// What a scan found in one context, in the order in which it is shown.
struct Report {
    QString context;
    QString server;
    QString serverVersion;
    QString source;               ///< a sentence on the recording or dump that was read; empty for a live cluster
    QStringList namespaces;       ///< empty for all
    Time time;                    ///< on the server's clock
    QStringList connectionFlags;  ///< what a fix's command needs to reach the same cluster
    QStringList readFlags;        ///< what a command needs to read the same cluster or files
    bool watched = false;         ///< churn shows only then
    std::optional<Error> failure; ///< why nothing at all could be read

    QList<Gap> gaps;
    QStringList notes; ///< sentences on what could not be read, and is not needed for a complete report
    QList<std::shared_ptr<const ClusterSummary>> clusters;
    QList<Finding> findings;
    QHash<const ClusterSummary*, int> findingsPerCluster;

    bool isComplete() const { return !failure && gaps.isEmpty(); }
};
/// A state whose first lists have not arrived gives a failure, never an empty report.
Report reportOf(const State& state);

/// One for each context, in the order in which the user named them.
using Reports = QList<Report>;

/// Points into the Reports that it came from.
template <typename T>
struct Reported {
    const Report* report;
    const T* item;
};
/// Of all contexts together, worst first.
QList<Reported<Finding>> findingsIn(const Reports& reports);
/// The same findings, folded under their causes.
QList<std::pair<const Report*, Incident>> incidentsIn(const Reports& reports);
QList<Reported<ClusterSummary>> clustersIn(const Reports& reports);

/// The version of every JSON document that the plugin prints. Fields are added to it and never renamed.
constexpr int reportSchema = 1;

QJsonObject toJson(const Reports& reports);
QJsonObject toJson(const Report& report);
/// `connection` has the flags that bind its steps' commands to their cluster.
QJsonObject toJson(const Finding& finding, const QStringList& connection = {});
QJsonObject toJson(const ObjectRef& object);
/// Indented, with no secret and no character in it that could drive a terminal.
QString jsonText(const QJsonObject& document);

/// GitHub-flavoured, for a ticket.
QString toMarkdown(const Reports& reports);
/// One finding, with where and when it was seen.
QString toMarkdown(const Report& report, const Finding& finding);
/// One page that runs no script and loads nothing.
QString toHtml(const Reports& reports);

} // namespace tidewatch
