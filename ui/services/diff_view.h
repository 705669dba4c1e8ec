#pragma once

#include "models/services/service_rows.h"

#include <QWidget>

namespace tidewatch {

class Button;
class Notice;
class TableView;

/// Desired, last applied and live, field by field, with what is harmless folded away.
class DiffView : public QWidget {
public:
    DiffView();

    void present(const std::shared_ptr<const services::ServiceDiff>& diff, const ServerClock& clock);

private:
    void showFields();

    std::shared_ptr<const services::ServiceDiff> m_diff;
    bool m_unfolded = false;
    KeyedModel<services::FieldDiff>* m_fields;
    TableView* m_table;
    Notice* m_refusal;
    Button* m_fold;
};

} // namespace tidewatch
