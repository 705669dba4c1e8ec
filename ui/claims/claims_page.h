#pragma once

#include "ui/kit/table_page.h"

class QComboBox;

namespace tidewatch {

class Button;
class ClaimPicture;
class ClaimsModel;
class FindingView;
class SpaceStrip;
struct ClaimRow;

/// Leftover claims and volumes by cluster, and the claims that are waiting for their space.
class ClaimsPage : public TablePage {
public:
    static constexpr char view[] = "claims";

    explicit ClaimsPage(PageHost& host);

    Picture makePicture(PageHost& host) override;

protected:
    void updatePart(const QString& part, const PartReport& report) override;
    void partsUpdated() override;
    void showCurrent() override;

private:
    QWidget* makeGraceChooser();
    void showGrace();
    const ClaimRow* rowOf(const ObjectRef& object) const;
    QList<Finding> companionsOf(const ClaimRow& row) const;
    void reviewBatch();
    void reviewFreeing(const ObjectRef& leftover);

    ClaimsModel* m_model;
    FindingView* m_detail;
    ClaimPicture* m_picture;
    SpaceStrip* m_space;
    Button* m_batch;
    QComboBox* m_grace;
};

} // namespace tidewatch
