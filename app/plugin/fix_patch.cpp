#include "app/plugin/fix_output.h"
#include "core/actions/journal.h"
#include "core/actions/planning.h"
#include "core/base/text.h"
#include "core/domain/object_edit.h"
#include "core/mirror/records/claim.h"
#include "core/session/fix.h"

#include <QEventLoop>

namespace tidewatch::plugin {
namespace {

/// Once the fix has been made, or the disks have grown, there is no plan. The patch is wanted all the more.
std::optional<ObjectEdit> editInJournal(const ActionRequest& request, const ClusterIdentity& cluster)
{
    const Result<JournalContents> journal = readJournal();
    std::optional<ObjectEdit> latest;
    for (const JournalRun& run : journal ? journal->runs : QList<JournalRun>()) {
        const auto asked = [](const ActionRequest& one) { return std::tie(one.action, one.target, one.size); };
        if (run.cluster().isSameAs(cluster) && asked(run.request) == asked(request))
            latest = ObjectEdit::keptIn(run.memo);
    }
    return latest;
}

/// An old fix's values must not be committed over newer ones.
std::optional<ObjectEdit> heldAgainstCluster(Session& session, ObjectEdit edit, bool mayHaveGoneBack)
{
    QEventLoop loop;
    bool holds = false;
    session.readObject(edit.object, &loop, [&](const Result<QJsonObject>& live) {
        holds = live && (mayHaveGoneBack || std::ranges::all_of(edit.fields, [&](const FieldEdit& field) {
                             return field.valueIn(*live) == field.after;
                         }));
        if (holds)
            edit.dropPatchIfOutdated(*live);
        loop.quit();
    });
    loop.exec();
    return holds ? std::optional(edit) : std::nullopt;
}

} // namespace

Exit printPatch(Session& session, const ActionRequest& request)
{
    QEventLoop loop;
    Fix fix(session, request);
    std::optional<Plan> plan;
    Outcome outcome;
    QObject::connect(&fix, &Fix::planned, &loop, [&](const Preview& preview) { plan = preview.plan; });
    QObject::connect(&fix, &Fix::following, &fix, &Fix::cancel);
    QObject::connect(&fix, &Fix::finished, &loop, [&](const Outcome& last) {
        outcome = last;
        loop.quit();
    });
    loop.exec();

    const Connection& connection = session.state().connection;
    // A patch that a guard refuses today is as dangerous in Git, so the journal's stands in only for a fix that has had
    // its effect.
    const auto* claim = session.state().snapshot.find<Claim>(request.target);
    const bool hasGrown = request.action == Action::SetSize && claim && claim->request == request.size;
    std::optional<ObjectEdit> edit = plan ? ObjectEdit::keptIn(plan->memo)
        : outcome.succeeded() || hasGrown ? editInJournal(request, connection.cluster)
                                          : std::nullopt;
    if (edit && !plan)
        edit = heldAgainstCluster(session, *edit, hasGrown);
    if (!edit || edit->patch.isEmpty()) {
        if (edit || plan)
            outcome.message = edit
                ? edit->whyNoPatch
                : u"%1 changes no declared resource, so there is nothing to commit."_s.arg(toString(request.action));
        if (outcome.kind != Outcome::Kind::Failed)
            outcome.kind = Outcome::Kind::Refused;
        return FixOutput(Output::Patch, connection, request.target).finish(outcome);
    }
    if (plan) {
        for (const Plan::Need& need : plan->lackingIn(request)) {
            if (need.consent == consent::destruction)
                return FixOutput(Output::Patch, connection, request.target)
                    .finish({Outcome::Kind::Refused,
                             u"%1 To print the patch all the same, add %2."_s.arg(need.reason,
                                                                                  flagsFor({need}).join(u' '))});
            if (!plan->consequences.contains(need.reason))
                err().paragraph("  - ", need.reason);
        }
        for (const QString& consequence : std::as_const(plan->consequences))
            err().paragraph("  - ", consequence);
        for (const QString& loss : std::as_const(plan->irreversible))
            err().paragraph({"  Cannot be undone: ", Style::Red}, loss);
    }
    out().document(withControlsSpeltOut(edit->patch));
    return Exit::Ok;
}

} // namespace tidewatch::plugin
