#pragma once

#include "models/expansion/volume_table.h"
#include "ui/kit/table_page.h"

namespace tidewatch {

class FindingView;
class Notice;
class SizePicture;
class UsePicture;

/// Every bound claim, by cluster and component, with those that have yet to grow, or fill soonest, first.
class ExpansionsPage : public TablePage {
public:
    static constexpr char view[] = "expansions";

    explicit ExpansionsPage(PageHost& host);

    Picture makePicture(PageHost& host) override;

protected:
    void updatePart(const QString& part, const PartReport& report) override;
    void showCurrent() override;
    void hideEvent(QHideEvent* event) override;

private:
    void showOperation(const std::optional<SizeOperation>& operation);
    void lookAtVolumes();
    void showEvents(const ObjectRef& claim);

    KeyedModel<VolumeRow>* m_rows;
    FindingView* m_detail;
    QWidget* m_picture;
    UsePicture* m_use;
    SizePicture* m_sizes;
    Notice* m_operation;
    QBoxLayout* m_events;
    QStringList m_shownEvents;
};

} // namespace tidewatch
