#pragma once

#include "core/domain/runbook.h"

namespace tidewatch::health {

/// What holds for TiDB under either operator.
class TidbRunbook : public Runbook {
public:
    QList<KnownMessage> knownMessages(const ComponentSummary& component) const override;
    QString errorLogOf(const QString& container) const override;
};

/// A command that runs pd-ctl in a PD pod of this cluster that serves, other than `except`.
QString pdCtl(const ClusterSummary& cluster, bool tls, const QStringList& words, const QString& except = {});
/// The step that moves PD's leadership off this member; none if it does not lead.
QList<ManualStep> stepsToResignPd(const Post& post, bool tls);

} // namespace tidewatch::health
