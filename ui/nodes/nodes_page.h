#pragma once

#include "models/nodes/node_rows.h"
#include "ui/kit/table_page.h"

namespace tidewatch {

class FindingView;
class NodePicture;

/// Which members and disks each node holds, by zone, and whether the selected nodes may be drained.
class NodesPage : public TablePage {
public:
    static constexpr char view[] = "nodes";

    explicit NodesPage(PageHost& host);

    Picture makePicture(PageHost& host) override;
    void refresh(const QStringList& changedParts) override;
    bool shows(const ObjectRef& object) const override { return object.kind == "Node"_L1; }
    void reveal(const ObjectRef& object) override;
    /// It links to a node's finding, and leaves that to Problems.
    bool showsFinding(const Finding& /*finding*/) const override { return false; }

protected:
    void partsUpdated() override;
    void showCurrent() override;
    QList<RowAction> rowActions() override;

private:
    QList<NodeRow> selectedRows() const;
    void selectZone(const QString& zone);
    void startSurvey();
    void takeSurvey(const NodeSurvey& survey);

    KeyedModel<NodeRow>* m_model;
    FindingView* m_detail;
    NodePicture* m_picture;
    NodeSurvey m_survey;
    QPointer<QObject> m_session;
    Connection::Phase m_phase = Connection::Phase::Connecting;
    bool m_outdated = true;
    std::unique_ptr<QObject> m_surveying; ///< resetting it drops the survey that is on its way
    QTimer m_rest;                        ///< between two surveys
};

} // namespace tidewatch
