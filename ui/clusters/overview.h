#pragma once

#include "models/clusters/cluster_row.h"
#include "ui/kit/page_host.h"

#include <QWidget>

namespace tidewatch {

/// The facts of a cluster or of one member, with links to their findings and claims.
class Overview : public QWidget {
public:
    explicit Overview(PageHost& host);

    /// Both are cheap when nothing that they show has changed.
    void showCluster(const ClusterRow& row);
    void showMember(const ClusterRow& row, const MemberSummary& member);

private:
    struct Line {
        enum class Form { Sentence, Advice, Step, Evidence, Fact, Link, Finding };

        Form form;
        QString heading; ///< of its section
        QString text;
        Tone tone = Tone::Neutral;
        QString name;
        ObjectRef object;
        QString findingId;
        qsizetype number = 0; ///< of a step, whose command is in `name`

        friend bool operator==(const Line&, const Line&) = default;
    };

    static QList<Line> findingLines(const QList<Finding>& findings);
    static QList<Line> pendingLines(const PendingChanges& pending);
    static QList<Line> factLines(const QString& heading, const QList<std::pair<QString, QString>>& facts);
    QList<Line> adviceLines(const Finding& finding) const;
    void present(const QList<Line>& lines);
    QWidget* widgetOf(const Line& line);
    QWidget* linkOf(const Line& line);
    void follow(const Line& line);

    PageHost& m_host;
    QList<Line> m_lines;
};

} // namespace tidewatch
