#pragma once

#include "models/clusters/cluster_row.h"

#include <QWidget>

#include <functional>

namespace tidewatch {

class Button;
class Label;
class TopologyView;

/// A small topology of the database that a finding is about, with the member at fault marked.
class DatabasePicture : public QWidget {
public:
    /// Takes a member's pod or, if it has none, the database.
    using Open = std::function<void(const ObjectRef& object, bool withLog)>;

    explicit DatabasePicture(Open open);

    /// False if the finding names no database, and no part of one.
    bool present(const State& state, const Finding& finding);

private:
    void open(const QString& member, bool withLog) const;

    Open m_open;
    ClusterRow m_row;
    QString m_subject;
    Label* m_title;
    Button* m_log;
    TopologyView* m_topology;
};

} // namespace tidewatch
