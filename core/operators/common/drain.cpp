#include "core/operators/common/drain.h"
#include "core/base/text.h"
#include "core/domain/disk_use.h"

namespace tidewatch::health {

namespace {

/// A drain takes hours, and no object of Kubernetes shows it moving. Only PD can say, if it has been asked.
Gate openDrainGate(const Underway& scaleIn, const MemberSummary& store, const QString& subject)
{
    const std::optional<MemberLoad> load = memberLoadOf(scaleIn.snapshot, scaleIn.database.object.ns, store.name);
    const QString causes = u"the other stores lack room, or a placement rule needs this one."_s;
    if (!load || !load->drain) {
        Gate gate = scaleIn.gate(subject + u" is still not empty, though it may only be slow"_s);
        gate.patience = 24h;
        gate.severity = Severity::Info;
        gate.advice = u"See in PD whether the store's region_count still falls. If not, "_s + causes;
        return gate;
    }
    Gate gate = scaleIn.gate(u"%1 keeps %2, and PD is moving none"_s.arg(subject, counted(load->regions, u"region"_s)));
    if (load->drain->left)
        gate.since = load->time;
    gate.patience = 30min;
    gate.advice = u"Add room: most likely "_s + causes;
    return gate;
}

} // namespace

Gate drainGate(const Underway& scaleIn, const MemberSummary& store)
{
    const ComponentSummary& component = scaleIn.component;
    const QString subject = u"store %1 on %2"_s.arg(store.storeId, store.name);
    if (component.drainObstacle.isEmpty())
        return openDrainGate(scaleIn, store, subject);
    Gate gate = scaleIn.gate(u"%1 is to be emptied, but %2"_s.arg(subject, component.drainObstacle));
    if (component.name == "tiflash"_L1)
        gate.evidence.append(u"PD keeps the last TiFlash store for as long as a table has a TiFlash replica."_s);
    else
        gate.evidence.append(u"Lowering max-replicas would let it finish, with fewer copies of every region."_s);
    scaleIn.noteAbsences(gate);
    return gate;
}

} // namespace tidewatch::health
