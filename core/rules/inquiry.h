#pragma once

#include "core/domain/rule.h"
#include "core/sources/service_port.h"

namespace tidewatch {

/// What the kubelets, the databases themselves and Prometheus are asked about.
enum class Depth {
    Plain,    ///< only what someone looks at
    Findings, ///< and what has a finding
    Everything,
};

struct Inquiry {
    Depth depth = Depth::Plain;
    QList<ObjectRef> inSight; ///< of any namespace; a part of a database stands for all of it
    std::optional<ServicePort> prometheus;
};

/// Their answers only add to a diagnosis, so no rule asks these: a rule reads what has come.
QList<Question> deepQuestions(const Snapshot& snapshot, const QString& ns, const PartReport& report,
                              const Inquiry& inquiry);

} // namespace tidewatch
