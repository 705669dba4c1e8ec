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

/// From the finding to its first cause. Findings that name each other in a ring each stand alone.
QList<const Finding*> causesFrom(const Finding& finding, const QHash<QString, const Finding*>& byLink)
{
    QList<const Finding*> chain{&finding};
    while (const Finding* next = chain.last()->cause ? byLink.value(linkKey(*chain.last()->cause)) : nullptr) {
        if (chain.contains(next))
            return chain.first(chain.indexOf(next) + 1);
        chain.append(next);
    }
    return chain;
}

} // namespace

QList<Incident> foldUnderCauses(const QList<Finding>& findings)
{
    QHash<QString, const Finding*> byLink;
    for (const Finding& finding : findings)
        byLink.insert(linkKey(finding.link()), &finding);

    QList<Incident> incidents;
    QHash<const Finding*, qsizetype> places;
    QHash<const Finding*, qsizetype> distances;
    for (const Finding& finding : findings) {
        const QList<const Finding*> chain = causesFrom(finding, byLink);
        const Finding* cause = chain.last();
        distances.insert(&finding, chain.size());
        if (!places.contains(cause)) {
            places.insert(cause, incidents.size());
            incidents.append({cause, {}, cause->severity});
        }
        Incident& incident = incidents[places.value(cause)];
        incident.severity = std::max(incident.severity, finding.severity);
        if (cause != &finding)
            incident.effects.append(&finding);
    }
    const auto tellsFirst = [&distances](const Finding* a, const Finding* b) {
        if (a->severity == b->severity && distances.value(a) != distances.value(b))
            return distances.value(a) < distances.value(b);
        return worseFirst(*a, *b);
    };
    for (Incident& incident : incidents)
        std::ranges::sort(incident.effects, tellsFirst);
    std::ranges::sort(incidents, graverFirst);
    return incidents;
}

bool graverFirst(const Incident& a, const Incident& b)
{
    return a.severity != b.severity ? a.severity > b.severity : worseFirst(*a.cause, *b.cause);
}

} // namespace tidewatch
