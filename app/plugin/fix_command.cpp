#include "app/common/interrupts.h"
#include "app/plugin/fix_output.h"
#include "app/plugin/fix_target.h"
#include "app/plugin/report_text.h"
#include "app/plugin/waiting.h"
#include "core/actions/planning.h"
#include "core/base/text.h"
#include "core/session/fix.h"

#include <QEventLoop>
#include <QSocketNotifier>
#include <QTextStream>

#include <termios.h>
#include <unistd.h>

namespace tidewatch::plugin {
namespace {

/// What the command line says, before there is a cluster to look in.
struct FixArguments {
    QList<ObjectRef> named;
    std::optional<Action> action;
    ActionRequest options;
};

Result<FixArguments> parseFixArguments(const Invocation& invocation)
{
    const QCommandLineParser& flags = invocation.flags;
    FixArguments arguments{.action = parseAction(flags.value("action"))};
    if (flags.isSet("action") && !arguments.action)
        return usageError(
            u"There is no action \"%1\". A scan ends each finding with the commands that apply to it."_s.arg(
                flags.value("action")));
    for (const ActionOption& option : actionOptions()) {
        if (flags.isSet(option.flag)
            && !option.set(arguments.options, option.valueName.isEmpty() ? QJsonValue(true) : flags.value(option.flag)))
            return usageError(u"--%1 takes %2, not \"%3\"."_s.arg(option.flag, option.takes, flags.value(option.flag)));
    }
    if (arguments.action == Action::SetSize && !arguments.options.size)
        return usageError(u"set-size needs --size, such as --size 200Gi."_s);
    if (invocation.arguments.size() > 1 && arguments.action != Action::DeleteClaim
        && arguments.action != Action::RestoreClaim)
        return usageError(u"Only --action delete-claim and restore-claim take several objects."_s);

    QStringList uids = flags.values("uid");
    if ((!uids.isEmpty() && uids.size() != invocation.arguments.size()) || uids.contains(QString()))
        return usageError(u"Give one --uid for each object, in their order."_s);
    if (flags.isSet("cluster-id") && flags.value("cluster-id").isEmpty())
        return usageError(u"--cluster-id takes the UID of the namespace kube-system, or the server's address."_s);
    for (const QString& argument : invocation.arguments) {
        Result<ObjectRef> named = parseTarget(argument);
        if (!named)
            return named.error();
        if (!uids.isEmpty())
            named->uid = uids.takeFirst();
        if (!arguments.named.contains(*named))
            arguments.named.append(*named);
    }
    return arguments;
}

/// A Service's finding can come a moment after the lists: its Helm release has to be read, and a flapping one looks
/// healthy for an instant after each removal.
void awaitServiceFinding(const ObjectRef& target, const Session& session)
{
    const auto isAnswered = [](const State& state) { return state.unanswered == 0; };
    const auto hasFinding = [&](const State& state) {
        const std::shared_ptr<const PartReport> report = state.parts.value(target.ns);
        return report && std::ranges::count(report->findings, target, &Finding::object) > 0;
    };
    waitFor(session, isAnswered, 30s);
    waitFor(session, hasFinding, 2s);
}

/// The action to take when none was named, or how the command ends without one.
std::variant<Action, Outcome> chooseAction(const ObjectRef& target, const Session& session)
{
    if (target.kind == "Service"_L1)
        awaitServiceFinding(target, session);
    const State& state = session.state();
    QList<Finding> findings = allFindings(state.parts);
    findings.removeIf([&](const Finding& finding) { return finding.object.uid != target.uid; });
    const QString subject = target.kind + u' ' + target.path();
    if (findings.isEmpty()) {
        const QList<Gap> gaps = state.snapshot.gaps();
        if (gaps.isEmpty())
            return Outcome{Outcome::Kind::AlreadyDone, u"No rule finds fault with %1."_s.arg(subject)};
        return Outcome{
            Outcome::Kind::Refused,
            u"There is no finding for %1, but not every check could run: %2."_s.arg(subject, gaps.first().describe())};
    }

    const auto fixable
        = std::ranges::find_if(findings, [](const Finding& finding) { return !finding.actions.isEmpty(); });
    if (fixable == findings.end())
        return Outcome{
            Outcome::Kind::Refused,
            u"There is no action for %1. %2 %3"_s.arg(subject, findings.first().summary, findings.first().advice)};
    if (const auto first = findAction(state.snapshot, fixable->actions.first().request.action);
        first && first->harmless)
        return first->action;
    err().paragraph("", fixable->summary);
    printOffers(err(), *fixable, session.options().commandFlags(state.connection.context));
    return Outcome{Outcome::Kind::Refused,
                   u"This would delete or restart something, so it has to be named with --action."_s};
}

void askForConfirmation(Fix& fix, const QString& expected)
{
    // What was typed before the plan was on the screen is no answer to it.
    tcflush(STDIN_FILENO, TCIFLUSH);
    err().prompt(u"Type \"%1\" to go ahead: "_s.arg(expected));
    auto* input = new QSocketNotifier(STDIN_FILENO, QSocketNotifier::Read, &fix);
    QObject::connect(input, &QSocketNotifier::activated, &fix, [&fix, input] {
        input->setEnabled(false);
        fix.confirm(QTextStream(stdin).readLine().trimmed());
    });
}

/// An action that is harmless in itself can release changes that are not. A size is asked for by --size.
bool mustBeNamed(const Preview& preview)
{
    const Plan& plan = preview.plan;
    return plan.danger != Plan::Danger::Harmless || plan.released.stopsPods
        || (!plan.irreversible.isEmpty() && preview.request.action != Action::SetSize);
}

Exit carryOut(Session& session, const ActionRequest& request, const QCommandLineParser& flags, FixOutput& output)
{
    QEventLoop loop;
    Fix fix(session, request);
    onInterrupt(&fix, [&fix, interrupts = std::make_shared<int>()] {
        fix.cancel();
        if (++*interrupts == 2)
            err().paragraph("",
                            "Still cleaning up. Ctrl-\\ quits at once, and may leave a request or a helper behind.");
    });
    std::optional<Preview> unconfirmed;
    bool unnamed = false;
    QObject::connect(&fix, &Fix::planned, &loop, [&](const Preview& preview) {
        output.showPlan(preview);
        if (preview.obstacle && preview.lacking.isEmpty())
            return;
        // A plan that could not be shown is not carried out.
        if (out().failure())
            return fix.cancel();
        const bool canBeConfirmed = flags.isSet("confirm") || isatty(STDIN_FILENO) != 0;
        unnamed = !flags.isSet("action") && mustBeNamed(preview);
        const bool needsMore = unnamed || !preview.lacking.isEmpty();
        if (needsMore) {
            err().paragraph("", "To go ahead with all of that:");
            err().print(
                {"    ", {(QStringList{preview.command} + flagsFor(preview.lacking)).join(u' '), Style::Green}});
        }
        if (flags.isSet("dry-run") || !canBeConfirmed || needsMore) {
            unconfirmed = preview;
            fix.cancel();
        } else if (flags.isSet("confirm")) {
            // A roll asks for its database's name. A script may as well name the claim that it gave as the target.
            const bool namesTarget
                = preview.plan.danger == Plan::Danger::Restarts && flags.value("confirm") == request.target.name;
            fix.confirm(namesTarget ? preview.plan.confirmation : flags.value("confirm"));
        } else {
            askForConfirmation(fix, preview.plan.confirmation);
        }
    });
    bool notFollowed = false;
    QObject::connect(&fix, &Fix::following, &loop, [&](const QString& awaited) {
        notFollowed = flags.isSet("dry-run");
        if (notFollowed)
            fix.cancel();
        else
            err().paragraph("", {awaited, Style::Dim});
    });
    QObject::connect(&fix, &Fix::stepChanged, &loop,
                     [&](int step, const StepStatus& status) { output.showStep(step, status); });
    Outcome outcome;
    QObject::connect(&fix, &Fix::finished, &loop, [&](const Outcome& last) {
        outcome = last;
        loop.quit();
    });
    loop.exec();

    if (notFollowed)
        outcome.kind = Outcome::Kind::AlreadyDone;
    if (unconfirmed && flags.isSet("dry-run") && std::ranges::all_of(unconfirmed->lacking, &Plan::Need::setOff))
        return output.finishDryRun();
    if (unconfirmed && !unconfirmed->lacking.isEmpty())
        outcome.message += u" Nothing was written."_s;
    else if (unnamed)
        outcome.message
            = u"This sets off a restart, a deletion or a change that cannot be undone, so it has to be named "
              "with --action. Nothing was written."_s;
    else if (unconfirmed)
        outcome.message += u" Without a terminal, add --confirm %1."_s.arg(shellQuoted(unconfirmed->plan.confirmation));
    return output.finish(outcome);
}

Exit fix(const Invocation& invocation)
{
    const Result<FixArguments> arguments = parseFixArguments(invocation);
    if (!arguments)
        return fail(arguments.error());
    if (invocation.session.readsFiles())
        return FixOutput(invocation.output, {}, arguments->named.first())
            .finish({Outcome::Kind::Refused, whyFilesTakeNoActions() + u" Run it without --from."_s});
    SessionOptions options = invocation.session;
    options.probes = options.rules.helmBaselines;
    Session session(options);
    if (const Result<> loaded = waitUntilLoaded(session); !loaded)
        return fail(loaded.error());

    const auto refuse = [&](const Error& error) {
        return FixOutput(invocation.output, session.state().connection, arguments->named.first())
            .finish({Outcome::Kind::Refused, u"%1 Nothing was written. %2"_s.arg(error.detail, error.hint)});
    };
    if (invocation.flags.isSet("cluster-id")) {
        if (const Result<> same = requireCluster(invocation.flags.value("cluster-id"), session.state().connection);
            !same)
            return refuse(same.error());
    }
    ActionRequest request = arguments->options;
    for (const ObjectRef& named : arguments->named) {
        const Result<ObjectRef> target = resolveTarget(named, session.state(), arguments->action);
        if (!target)
            return target.failedWith(Error::Kind::Refused) ? refuse(target.error()) : fail(target.error());
        request.others.append(*target);
    }
    request.target = request.others.takeFirst();
    if (std::ranges::count(request.others, request.target.ns, &ObjectRef::ns) != request.others.size())
        return fail(usageError(u"The objects of one fix must be in one namespace."_s));

    FixOutput output(invocation.output, session.state().connection, request.target);
    const std::variant<Action, Outcome> choice
        = arguments->action ? *arguments->action : chooseAction(request.target, session);
    if (const auto* outcome = std::get_if<Outcome>(&choice))
        return output.finish(*outcome);
    request.action = std::get<Action>(choice);
    return carryOut(session, request, invocation.flags, output);
}

QList<QCommandLineOption> fixFlags()
{
    QList<QCommandLineOption> flags{
        {"action",
         "The action, as a scan offers it. The default is the finding's first, if that deletes and restarts nothing.",
         "ID"},
        {"dry-run", "Stop after the server's dry run."},
        {"confirm", "Confirm with the object's name instead of being asked.", "NAME"},
        {"uid", "Refuse unless the object has this UID. Give it once for each object.", "UID"},
        {"cluster-id", "Refuse in any cluster but this one: the UID of its namespace kube-system, or its address.",
         "ID"}};
    for (const ActionOption& option : actionOptions())
        flags.append({option.flag, option.help, option.valueName});
    return flags;
}

QStringList actionIds()
{
    QStringList ids;
    for (int index = 0; !toString(Action(index)).isEmpty(); ++index)
        ids.append(toString(Action(index)));
    return ids;
}

} // namespace

Command fixCommand()
{
    return {
        .name = "fix",
        .syntax = "svc|pvc|pv|pod/NAME",
        .summary = "Show the plan for one object, dry-run it on the server, and carry it out once you type the name.",
        .examples = "  # Stop a Service from being rewritten; asks before it writes\n"
                    "  kubectl tidewatch fix svc/db-sql -n shop\n"
                    "  # See what deleting a retired claim and destroying its data would do\n"
                    "  kubectl tidewatch fix pvc/data-db-3 -n shop --action delete-claim --release-volume --dry-run\n"
                    "  # From a script\n"
                    "  kubectl tidewatch fix pvc/data-db-0 -n shop --action mount-once --confirm data-db-0",
        .options = fixFlags(),
        .run = fix,
        .choices = {{"action", actionIds()}}};
}

} // namespace tidewatch::plugin
