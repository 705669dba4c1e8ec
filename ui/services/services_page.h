#pragma once

#include "models/services/service_rows.h"
#include "ui/kit/table_page.h"

namespace tidewatch {

class Button;
class DiffView;
class FindingView;
class ManifestCard;

/// Every Service, and for the current one how it differs from what its owner wants.
class ServicesPage : public TablePage {
public:
    static constexpr char view[] = "services";

    explicit ServicesPage(PageHost& host);

    Picture makePicture(PageHost& host) override;

protected:
    void updatePart(const QString& part, const PartReport& report) override;
    void showCurrent() override;

private:
    KeyedModel<services::ServiceRow>* m_services;
    FindingView* m_detail;
    DiffView* m_diff;
    ManifestCard* m_manifest;
    Button* m_readHelm;
    std::shared_ptr<const services::ServiceDiff> m_shown;
    std::shared_ptr<const services::ServiceDiff> m_shownWithFields;
};

} // namespace tidewatch
