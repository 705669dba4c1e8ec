#pragma once

#include "core/report/prices.h"
#include "models/claims/claims_model.h"

#include <QWidget>

namespace tidewatch {

/// A card for each storage class: how much its leftovers hold, how much of that is safe to free, and who waits.
class SpaceStrip : public QWidget {
public:
    SpaceStrip();

    void setSpace(const QList<ClassSpace>& classes, const Prices& prices);
    const Prices& prices() const { return m_prices; }

private:
    QList<ClassSpace> m_classes;
    Prices m_prices;
};

} // namespace tidewatch
