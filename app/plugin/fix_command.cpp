#include "app/common/interrupts.h"
#include "app/plugin/fix_output.h"
#include "app/plugin/fix_target.h"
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
        const QStringList fixable{"Service", "PersistentVolumeClaim", "PersistentVolume", "Pod"};
        if (!fixable.contains(named->kind) && (!isDatabase(*named) || invocation.arguments.size() > 1))
            return usageError(
                u"fix takes svc/NAME, pvc/NAME, pv/NAME or pod/NAME, or one database, and not %1."_s.arg(argument));
        if (!uids.isEmpty())
            named->uid = uids.takeFirst();
        if (!arguments.named.contains(*named))
            arguments.named.append(*named);
    }
    return arguments;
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

/// Unless a claim is deleted, a script may confirm with the name that it gave as the target: a claim's for a roll that
/// asks for the database's, or the reverse.
QString confirmationMeant(const QString& given, const Preview& preview, const ObjectRef& named)
{
    const bool namesTarget
        = preview.request.others.isEmpty() && (given == named.name || given == preview.request.target.name);
    return namesTarget && preview.plan.danger < Plan::Danger::DeletesClaim ? preview.plan.confirmation : given;
}

Exit carryOut(Session& session, const ActionRequest& request, const ObjectRef& named, const QCommandLineParser& flags,
              FixOutput& output)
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
            fix.confirm(confirmationMeant(flags.value("confirm"), preview, named));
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
    options.readOnly |= invocation.output == Output::Patch;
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

    const std::variant<ActionRequest, Outcome> choice = chooseFix(request, arguments->action, session);
    const auto* chosen = std::get_if<ActionRequest>(&choice);
    FixOutput output(invocation.output, session.state().connection, chosen ? chosen->target : request.target);
    if (!chosen)
        return output.finish(std::get<Outcome>(choice));
    if (invocation.output == Output::Patch)
        return printPatch(session, *chosen);
    return carryOut(session, *chosen, request.target, invocation.flags, output);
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
        .syntax = "svc|pvc|pv|pod|tc|cluster/NAME",
        .summary = "Show the plan for one object, dry-run it on the server, and carry it out once you type the name.",
        .examples = "  # Stop a Service from being rewritten; asks before it writes\n"
                    "  kubectl tidewatch fix svc/db-sql -n shop\n"
                    "  # See what deleting a retired PVC and destroying its data would do\n"
                    "  kubectl tidewatch fix pvc/data-db-3 -n shop --action delete-claim --release-volume --dry-run\n"
                    "  # Let Tidewatch find the object among those of a database\n"
                    "  kubectl tidewatch fix tc/db -n shop --action rolling-restart\n"
                    "  # The change to commit, where Argo CD or Flux would undo it\n"
                    "  kubectl tidewatch fix pvc/data-db-0 -n shop --action set-size --size 200Gi -o patch\n"
                    "  # From a script\n"
                    "  kubectl tidewatch fix pvc/data-db-0 -n shop --action mount-once --confirm data-db-0",
        .options = fixFlags(),
        .run = fix,
        .choices = {{"action", actionIds()}},
        .outputs = {Output::Table, Output::Json, Output::Patch}};
}

} // namespace tidewatch::plugin
