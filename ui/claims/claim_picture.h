#pragma once

#include "models/claims/claims_model.h"

#include <QWidget>

namespace tidewatch {

class Label;

/// The checklist of a leftover, or the leftovers that would feed a starved claim.
class ClaimPicture : public QWidget {
    Q_OBJECT
public:
    ClaimPicture();

    /// Cheap when nothing that it shows has changed.
    void present(const ClaimRow& row, bool actionsAreOn);

signals:
    void leftoverChosen(const tidewatch::ObjectRef& leftover);
    void freeingChosen(const tidewatch::ObjectRef& leftover);

private:
    QWidget* makeSupply(const Starvation& starvation, bool actionsAreOn);

    QList<Check> m_checks;
    QList<Label*> m_facts; ///< one for each of them
    QStringList m_shown;
};

} // namespace tidewatch
