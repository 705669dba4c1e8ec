#include "app/plugin/fix_target.h"
#include "app/plugin/report_text.h"
#include "app/plugin/waiting.h"
#include "core/actions/planning.h"
#include "core/domain/cluster_summary.h"
#include "core/rules/clusters/membership.h"

#include <algorithm>

namespace tidewatch::plugin {
namespace {

/// Those about the object or, for a database, about anything that it has or had. The worst comes first.
QList<Finding> findingsToFix(const ObjectRef& target, const State& state)
{
    const std::shared_ptr<const PartReport> report = state.parts.value(homeOfTarget(target, state.snapshot));
    if (!report)
        return {};
    const Membership membership(state.snapshot, *report);
    const qsizetype database = isDatabase(target) ? membership.indexOf(target) : -1;
    QList<Finding> findings = report->findings;
    findings.removeIf([&](const Finding& finding) {
        const bool wasItsVolume = finding.rule == Rule::ReleasedVolume && finding.related.contains(target);
        return finding.object.uid != target.uid
            && (database < 0 || (membership.indexOf(finding.object) != database && !wasItsVolume));
    });
    std::ranges::sort(findings, worseFirst);
    return findings;
}

QList<Offer> offersAmong(const QList<Finding>& findings, std::optional<Action> action)
{
    QList<Offer> offers;
    for (const Finding& finding : findings) {
        if (!finding.actions.isEmpty() && (!action || finding.offers(*action)))
            offers.append(action ? *finding.offerOf(*action) : finding.actions.first());
    }
    return offers;
}

/// A size can be set without any finding.
QList<Offer> resizingOffers(const ActionRequest& request, const State& state)
{
    QList<Offer> offers;
    const std::shared_ptr<const PartReport> report = state.parts.value(request.target.ns);
    const qsizetype database = report ? Membership(state.snapshot, *report).indexOf(request.target) : -1;
    for (const ComponentSummary& component :
         database < 0 ? QList<ComponentSummary>() : report->clusters[database]->components) {
        for (const MemberSummary& member : component.members) {
            for (const MemberClaim& claim : member.state == MemberState::Retired ? QList<MemberClaim>() : member.claims)
                offers.append({u"Resize the volumes of %1 that are like %2"_s.arg(component.title, claim.object.name),
                               {Action::SetSize, claim.object}});
        }
    }
    return offers;
}

/// With the options that the user gave. Offers whose plans send the same, as those on each claim of one rolling
/// restart do, count once.
QList<Offer> distinctFixes(const QList<Offer>& offers, const ActionRequest& asked, const State& state)
{
    QList<Offer> distinct;
    QList<QList<kube::Write>> seen;
    PlanInput input{asked, state.snapshot, allFindings(state.parts), state.now()};
    for (Offer offer : offers) {
        input.request = asked;
        input.request.action = offer.request.action;
        input.request.target = offer.request.target;
        input.request.size = asked.size ? asked.size : offer.request.size;
        offer.request = input.request;
        const Result<Plan> plan = offers.size() > 1 ? draftPlan(input) : Plan();
        const QList<kube::Write> writes = plan ? plan->writes() : QList<kube::Write>();
        if ((!writes.isEmpty() && seen.contains(writes))
            || std::ranges::count(distinct, offer.request, &Offer::request) > 0)
            continue;
        seen.append(writes);
        distinct.append(offer);
    }
    return distinct;
}

void printChoices(const QList<Offer>& offers, const Session& session)
{
    printOffers(err(), offers, session.options().commandFlags(session.state().connection.context));
}

Outcome withoutOffer(const QString& subject, const QList<Finding>& findings, std::optional<Action> action,
                     const Session& session)
{
    using enum Outcome::Kind;
    const QList<Gap> gaps = session.state().snapshot.gaps();
    const QString blind = gaps.isEmpty() ? QString() : u", but not every check could run: "_s + gaps.first().describe();
    if (action) {
        printChoices(distinctFixes(offersAmong(findings, {}), {}, session.state()), session);
        return {Refused, u"No finding of %1 offers %2%3."_s.arg(subject, toString(*action), blind)};
    }
    if (!findings.isEmpty())
        return {Refused,
                u"There is no action for %1. %2 %3"_s.arg(subject, findings.first().summary, findings.first().advice)};
    if (gaps.isEmpty())
        return {AlreadyDone, u"Nothing is wrong with %1 that Tidewatch can see."_s.arg(subject)};
    return {Refused, u"There is no finding for %1%2."_s.arg(subject, blind)};
}

} // namespace

std::variant<ActionRequest, Outcome> chooseFix(ActionRequest request, std::optional<Action> action,
                                               const Session& session)
{
    const ObjectRef target = request.target;
    const bool ofDatabase = isDatabase(target);
    if (action && (!ofDatabase || hasTrait(session.state().snapshot, *action, RegisteredAction::OfDatabase))) {
        request.action = *action;
        return request;
    }
    // A Service's finding can come a moment after the lists: its Helm release has to be read, and a flapping one looks
    // healthy for an instant after each removal.
    if (ofDatabase || target.kind == "Service"_L1) {
        waitFor(session, 30s, [](const State& state) { return state.unanswered == 0; });
        waitFor(session, 2s,
                [&](const State& state) { return !offersAmong(findingsToFix(target, state), action).isEmpty(); });
    }
    const State& state = session.state();
    const QString subject = target.describe();
    const QList<Finding> findings = findingsToFix(target, state);
    QList<Offer> offers = offersAmong(findings, action);
    if (offers.isEmpty() && action == Action::SetSize)
        offers = resizingOffers(request, state);
    if (offers.isEmpty())
        return withoutOffer(subject, findings, action, session);

    offers = distinctFixes(ofDatabase ? offers : offers.first(1), request, state);
    if (offers.size() > 1) {
        printChoices(offers, session);
        return Outcome{
            Outcome::Kind::Refused,
            u"That could mean %1 fixes of %2. Run one of the commands above."_s.arg(offers.size()).arg(subject)};
    }
    const Offer& only = offers.first();
    // Not the offer's size: that is the user's to give, because a volume never shrinks again.
    request.action = only.request.action;
    request.target = only.request.target;
    if (action || hasTrait(state.snapshot, request.action, RegisteredAction::Harmless))
        return request;
    const Finding& finding
        = *std::ranges::find_if(findings, [&](const Finding& one) { return one.offers(request.action); });
    err().paragraph("", finding.summary);
    printChoices(finding.actions, session);
    return Outcome{Outcome::Kind::Refused,
                   u"This would delete or restart something, so it has to be named with --action."_s};
}

} // namespace tidewatch::plugin
