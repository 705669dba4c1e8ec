#include "core/domain/incident.h"

#include <QHash>

#include <algorithm>

namespace tidewatch {
namespace {

/// Without the UID: a node that is gone has none.
QString linkKey(const FindingLink& link)
{
    const ObjectRef& object = link.object;
    return QStringList{toString(link.rule), object.group, object.kind, object.ns, object.name}.join(u'|');
}

/// Findings that name each other in a ring each stand alone.
const Finding* firstCauseOf(const Finding& finding, const QHash<QString, const Finding*>& byLink)
{
    QList<const Finding*> chain{&finding};
    while (const Finding* next = chain.last()->cause ? byLink.value(linkKey(*chain.last()->cause)) : nullptr) {
        if (chain.contains(next))
            return next;
        chain.append(next);
    }
    return chain.last();
}

} // namespace

QList<Incident> foldUnderCauses(const QList<Finding>& findings)
{
    QHash<QString, const Finding*> byLink;
    for (const Finding& finding : findings)
        byLink.insert(linkKey(finding.link()), &finding);

    QList<Incident> incidents;
    QHash<const Finding*, qsizetype> places;
    for (const Finding& finding : findings) {
        const Finding* cause = firstCauseOf(finding, byLink);
        if (!places.contains(cause)) {
            places.insert(cause, incidents.size());
            incidents.append({cause, {}, cause->severity});
        }
        Incident& incident = incidents[places.value(cause)];
        incident.severity = std::max(incident.severity, finding.severity);
        if (cause != &finding)
            incident.effects.append(&finding);
    }
    for (Incident& incident : incidents)
        std::ranges::sort(incident.effects, [](const Finding* a, const Finding* b) { return worseFirst(*a, *b); });
    std::ranges::sort(incidents, graverFirst);
    return incidents;
}

bool graverFirst(const Incident& a, const Incident& b)
{
    return a.severity != b.severity ? a.severity > b.severity : worseFirst(*a.cause, *b.cause);
}

} // namespace tidewatch
