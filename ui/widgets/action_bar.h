#pragma once

#include "core/domain/finding.h"

#include <QWidget>

class QHBoxLayout;

namespace tidewatch {

class Button;
class Label;

/// The strip under a detail pane that holds its fixes, so that they stay in sight however long the pane is.
class ActionBar : public QWidget {
    Q_OBJECT
public:
    ActionBar();

    /// The first offer is the main one. With a reason in `whyOff` they are disabled, and the bar says it. A button's
    /// object name is its action's: "delete-claim". A reason in `whyDenied` disables the offer of the same index.
    void setOffers(const QList<Offer>& offers, const QString& whyOff, const QStringList& whyDenied = {});
    /// A control that writes nothing to the cluster, at the left: Mute, Copy.
    void addTool(QWidget* tool);

signals:
    void chosen(const tidewatch::Offer& offer);

private:
    QList<Offer> m_offers;
    QList<Button*> m_buttons;
    QHBoxLayout* m_tools;
    QHBoxLayout* m_buttonBox;
    Label* m_note;
};

} // namespace tidewatch
