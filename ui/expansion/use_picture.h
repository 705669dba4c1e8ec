#pragma once

#include "core/rules/disks/outlook.h"

#include <QWidget>

namespace tidewatch {

/// One disk's use over time, under its capacity, and the forecast as a dashed line.
class UsePicture : public QWidget {
public:
    UsePicture();

    /// The accessible description says all that is drawn.
    void present(const disks::OutlookPtr& outlook, Time now);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void paintHistory(QPainter& painter) const;

    disks::OutlookPtr m_outlook;
    QString m_caption;
    QString m_source;
};

/// What is used, within the capacity, within what is asked for. Unknown use leaves the capacity empty and outlined.
void paintUseBar(QPainter& painter, const QRectF& track, const disks::OutlookPtr& outlook, Quantity capacity,
                 Quantity goal);

} // namespace tidewatch
