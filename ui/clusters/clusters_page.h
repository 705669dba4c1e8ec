#pragma once

#include "models/clusters/cluster_row.h"
#include "ui/kit/table_page.h"

namespace tidewatch {

class ClusterDetail;

/// Every database, worst first, and the topology of the current one.
class ClustersPage : public TablePage {
public:
    static constexpr char view[] = "clusters";

    explicit ClustersPage(PageHost& host);

    Picture makePicture(PageHost& host) override;

    /// Their names come before the rest has been read.
    bool isReady() const override;
    /// The clusters that are in trouble or, where none is, all of them.
    PageCount count() const override;
    /// A cluster, or the pod of one of its members.
    bool shows(const ObjectRef& object) const override;
    void reveal(const ObjectRef& object) override;

protected:
    void updatePart(const QString& part, const PartReport& report) override;
    void partsUpdated() override;
    void showCurrent() override;
    QList<RowAction> rowActions() override;

private:
    std::optional<ObjectRef> rowOf(const ObjectRef& object) const;
    QMap<Health, int> healthCounts() const;

    KeyedModel<ClusterRow>* m_model;
    ClusterDetail* m_detail;
    QHash<QString, QList<Health>> m_healths; ///< by namespace
};

} // namespace tidewatch
