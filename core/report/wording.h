#pragma once

#include "core/report/report.h"

// What the table, the Markdown and the HTML all say in the same words.
namespace tidewatch::report {

inline constexpr char noClusters[]
    = "No database of an operator that Tidewatch knows was seen. Services and volumes are checked all the same.";
inline constexpr char gapsLead[] = "Checks that need these lists did not run, or hold their verdict back:";

/// "all namespaces", "namespace shop and pay"
QString describeScope(const Report& report);
/// "3 findings: 1 critical, 2 warning."
QString tally(const Reports& reports);
/// One line for each list, or whole context, that could not be read. With several contexts, each names its own.
QStringList describeGaps(const Reports& reports);
QStringList describeNotes(const Reports& reports);
/// Empty unless narrowing the scope may close a gap.
QString adviceOnGaps(const Reports& reports);

/// The table of databases. It starts with a column for the context where there are several.
struct ClusterTable {
    struct Row {
        const ClusterSummary* cluster;
        QStringList cells;
    };
    QStringList header;
    qsizetype healthColumn = 0;
    QList<Row> rows;
    QStringList remarks; ///< what no finding says: why one is changing or suspended, and the notes of healthy ones
};
ClusterTable clusterTableOf(const Reports& reports);

} // namespace tidewatch::report
