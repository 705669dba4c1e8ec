#include "core/base/text.h"
#include "core/rules/services/writers.h"

#include "core/actions/services/service_plans.h"
#include <QJsonArray>

namespace tidewatch::services {
namespace {

/// A JSON Patch that touches the edited fields alone. A merge patch cannot: it would replace all ports, or take TCP and
/// UDP on one number for one port.
class Restoration {
public:
    Restoration(const Shape& live, const FieldDiffs& edited)
        : m_ports(live.spec["ports"_L1].toArray())
    {
        noteIfMissing(u"/metadata/labels"_s, live.labels.isEmpty());
        noteIfMissing(u"/metadata/annotations"_s, live.annotations.isEmpty());
        noteIfMissing(u"/spec/selector"_s, !live.spec.contains("selector"_L1));
        noteIfMissing(u"/spec/ports"_s, m_ports.isEmpty());
        for (const FieldDiff& row : edited) {
            if (!row.field.isWholePort())
                restoreValue(row);
        }
        restorePorts(edited);
    }

    const kube::Patch& patch() const { return m_patch; }

private:
    void noteIfMissing(const QString& pointer, bool missing)
    {
        if (missing)
            m_missing << pointer;
    }

    /// A test against null passes only while the member is absent.
    void makeIfMissing(const QString& pointer, const QJsonValue& empty)
    {
        if (m_missing.removeOne(pointer))
            m_patch.test(pointer, QJsonValue::Null).add(pointer, empty);
    }

    /// Tests that the port is still at that place in the list.
    QString pinPort(qsizetype index)
    {
        const QString pointer = u"/spec/ports/%1"_s.arg(index);
        const Field port = Field::ofPort(m_ports.at(index).toObject());
        m_patch.test(pointer + "/port", port.port).test(pointer + "/protocol", port.protocol);
        return pointer;
    }

    QString parentOf(const Field& field)
    {
        switch (field.group) {
        case Field::Group::Spec: break;
        case Field::Group::Port:
            for (qsizetype index = 0; index < m_ports.size(); ++index) {
                if (Field::ofPort(m_ports.at(index).toObject()) == field.wholePort())
                    return pinPort(index);
            }
            break;
        case Field::Group::Selector: return u"/spec/selector"_s;
        case Field::Group::Label: return u"/metadata/labels"_s;
        case Field::Group::Annotation: return u"/metadata/annotations"_s;
        }
        return u"/spec"_s;
    }

    void restoreValue(const FieldDiff& row)
    {
        const QString parent = parentOf(row.field);
        makeIfMissing(parent, QJsonObject());
        const QString pointer = kube::Patch::pointer(parent, row.field.name);
        m_patch.test(pointer, row.live.isUndefined() ? QJsonValue() : row.live);
        // The server fills in the default that goes with the restored type.
        if (row.desired.isUndefined())
            m_patch.remove(pointer);
        else
            m_patch.add(pointer, row.desired);
    }

    void restorePorts(const FieldDiffs& edited)
    {
        // From the last, so that a removal moves no port that is still to come.
        for (qsizetype index = m_ports.size() - 1; index >= 0; --index) {
            if (std::ranges::count(edited, Field::ofPort(m_ports.at(index).toObject()), &FieldDiff::field) > 0)
                m_patch.remove(pinPort(index));
        }
        for (const FieldDiff& row : edited) {
            if (row.field.isWholePort() && row.live.isUndefined()) {
                makeIfMissing(u"/spec/ports"_s, QJsonArray());
                m_patch.add(u"/spec/ports/-"_s, row.desired);
            }
        }
    }

    QJsonArray m_ports;
    QStringList m_missing;
    kube::Patch m_patch;
};

FieldDiffs stillEdited(const QJsonObject& service, const Baseline& baseline, const FieldDiffs& edited)
{
    FieldDiffs rows = compareService(service, &baseline, {});
    rows.removeIf([&](const FieldDiff& row) {
        return !isFault(row.difference) || std::ranges::count(edited, row.field, &FieldDiff::field) == 0;
    });
    return rows;
}

Result<Plan> nothingToRestore(const PlanInput& input, const Inspection& inspection)
{
    const Service& service = *inspection.service;
    if (const Finding* other = input.finding(Rule::ServiceDrift, service.ref()))
        return refusal(u"Nobody has edited a declared field of Service %1."_s.arg(service.name), other->advice);
    const bool restoredBefore = std::ranges::any_of(
        input.journal, [&](const JournalRun& run) { return run.memo["restored"_L1] == service.uid; });
    if (const Finding* other = input.finding(Rule::ServiceBlocked, service.ref()); other && !restoredBefore)
        return refusal(
            u"The server refuses the declared value, so no patch can restore Service %1."_s.arg(service.name),
            other->advice);
    return alreadyDone(
        u"Service %1 has no edited field left to restore from %2."_s.arg(service.name, inspection.baseline->title));
}

QString describeRestoration(const FieldDiff& row)
{
    const QString live = spokenValue(row.field, row.live);
    const QString wanted = spokenValue(row.field, row.wanted());
    if (row.live.isUndefined())
        return u"It puts back %1, as %2."_s.arg(row.field.describe(), wanted);
    if (row.wanted().isUndefined())
        return u"It removes %1, which is now %2."_s.arg(row.field.describe(), live);
    return u"It changes %1 from %2 to %3."_s.arg(row.field.describe(), live, wanted);
}

Step restoreStep(const Inspection& inspection, const FieldDiffs& edited)
{
    const ObjectRef target = inspection.service->ref();
    Step step{.title = u"Restore %1 of Service %2"_s.arg(listFields(edited), target.name),
              .write = {.target = target, .patch = Restoration(inspection.live, edited).patch()}};
    step.checkDryRun = [edited, baseline = inspection.baseline](const JsonView& returned) -> std::optional<QString> {
        const FieldDiffs left = stillEdited(returned.toValue().toObject(), *baseline, edited);
        if (left.isEmpty())
            return std::nullopt;
        return u"The server would not keep the declared value of %1: a webhook changes it, or this version of "
               "Kubernetes drops it."_s.arg(listFields(left));
    };
    step.done = [edited, target, baseline = inspection.baseline](const Snapshot& mirror, Time) -> Progress {
        const auto* service = mirror.find<Service>(target);
        if (!service)
            return {Progress::State::Failed, u"Service %1 has been deleted."_s.arg(target.name)};
        const FieldDiffs left = stillEdited(jsonOf(*service), *baseline, edited);
        if (!left.isEmpty())
            return {Progress::State::Waiting, u"The Service still differs in %1."_s.arg(listFields(left))};
        return {Progress::State::Done, u"The Service shows the declared values."_s};
    };
    return step;
}

} // namespace

Result<Inspection> inspectTarget(const PlanInput& input)
{
    const ObjectRef& target = input.request.target;
    if (target.kind != "Service"_L1)
        return refusal(u"%1 applies to a Service, not to a %2."_s.arg(toString(input.request.action), target.kind));
    const auto* service = input.snapshot.find<Service>(target);
    if (!service || service->deleting)
        return refusal(u"Service %1 has been deleted."_s.arg(target.path()));
    return inspect(input.snapshot, *service, input.settings);
}

void warnOfLostBalancer(Plan& plan, const FieldDiffs& rows)
{
    for (const FieldDiff& row : rows) {
        if (row.field.isSpec("type"_L1) && row.live == "LoadBalancer"_L1)
            plan.irreversible << u"The load balancer is destroyed, and a new one may get another address."_s;
    }
}

Result<Plan> planRestoreFields(const PlanInput& input)
{
    const Result<Inspection> inspection = inspectTarget(input);
    if (!inspection)
        return inspection.error();
    const Service& service = *inspection->service;
    if (!inspection->baseline) {
        return refusal(
            u"There is nothing to restore Service %1 from. %2"_s.arg(service.name, inspection->diff.notes.join(u' ')),
            inspection->diff.awaitsHelm ? u"Add --helm to read it."_s : QString());
    }
    const FieldDiffs edited = inspection->fields(Difference::Edited);
    if (edited.isEmpty())
        return nothingToRestore(input, *inspection);
    const QStringList risks = trafficRisks(edited);

    Plan plan{.title = u"Restore %1 of Service %2"_s.arg(counted(edited.size(), u"edited field"_s), service.name),
              .verdict = Verdict::Edited,
              .reads = {Kind::Service},
              .steps = {restoreStep(*inspection, edited)},
              .result = u"Service %1 again has %2 as in %3."_s.arg(service.name, listFields(edited),
                                                                   inspection->baseline->title),
              .memo = {{"restored", service.uid}}};
    if (const std::optional<ObjectRef>& owner = inspection->baseline->owner)
        plan.reads << input.snapshot.find(*owner)->resource->kind;
    for (const FieldDiff& row : edited)
        plan.consequences << describeRestoration(row);
    warnOfLostBalancer(plan, edited);
    if (!risks.isEmpty()) {
        plan.consequences << u"That %1, at once."_s.arg(listed(risks));
        plan.require(consent::risk,
                     u"Restoring Service %1 %2, and someone may have moved traffic on purpose."_s.arg(service.name,
                                                                                                      listed(risks)));
    }
    return plan;
}

} // namespace tidewatch::services
