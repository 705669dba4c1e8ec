#include "app/common/manual.h"
#include "app/common/session_flags.h"
#include "app/plugin/command.h"
#include "app/plugin/console.h"
#include "core/base/names.h"
#include "core/base/text.h"

#include <QCoreApplication>

#include <fcntl.h>
#include <unistd.h>

namespace tidewatch::plugin {
namespace {

constexpr Named<Output> outputNames[]
    = {{Output::Table, "table"}, {Output::Json, "json"}, {Output::Markdown, "markdown"},
       {Output::Html, "html"},   {Output::Csv, "csv"},   {Output::Patch, "patch"}};

QStringList outputsOf(const Command& command)
{
    QStringList names;
    for (const Output output : command.outputs)
        names.append(nameIn(outputNames, output));
    return names;
}

QString describeOutputs(const Command& command)
{
    return listed(outputsOf(command)).replace(" and ", " or ");
}

Usage usageOf(const Command& command)
{
    Usage usage{command.name, command.syntax, command.summary, command.examples, command.options, command.choices};
    usage.options.append({{"o", "output"}, u"%1. The default is table."_s.arg(describeOutputs(command)), "FORMAT"});
    usage.choices.insert("output", outputsOf(command));
    return usage;
}

Manual pluginManual(const QList<Command>& commands)
{
    const QList<QCommandLineOption> own{{{"h", "help"}, "Show this help."}, {"version", "Show the version."}};
    Manual manual{
        .title = "find and fix what is wrong with databases on Kubernetes",
        .program = {.name = "kubectl-tidewatch",
                    .summary = "Says why a database on Kubernetes is down, stuck or running out of disk, and carries "
                               "out\nthe safe fix once you confirm it.",
                    .options = own + sessionFlags()},
        .exitCodes
        = {{int(Exit::Ok), "ran, fixed, or nothing to do"},
           {int(Exit::Findings),
            "with --fail-on: a finding that bad, or an incomplete scan; for drain-check: not safe"},
           {int(Exit::CouldNotRun), "could not run"},
           {int(Exit::Refused), "refused; nothing was written"},
           {int(Exit::Unfinished), "written, but the result was not observed, or the plan stopped part-way"}}};
    for (const Command& command : commands)
        manual.commands.append(usageOf(command));
    return manual;
}

constexpr char firstSteps[] = R"(

Start with these:
  kubectl tidewatch scan -A                       What is wrong, in every namespace?
  kubectl tidewatch explain tc/NAME -n NAMESPACE  Why is this database down or stuck?
  kubectl tidewatch fix tc/NAME -n NAMESPACE      Show the fix. It asks before it writes.

Run "kubectl tidewatch --help" for all commands.)";

void printLines(const Console& console, const QString& text)
{
    for (const QString& line : text.split(u'\n'))
        console.print({line});
}

void printOverview(const Console& console, const Manual& manual)
{
    printLines(console, manual.program.summary + "\n\nUsage: kubectl tidewatch COMMAND [options]\n\nCommands:");
    for (const Usage& command : manual.commands)
        console.paragraph({"  " + command.name.leftJustified(13), Style::Bold}, command.summary);
    printLines(console, "\nExamples:");
    for (const Usage& command : manual.commands)
        printLines(console, command.examples.section(u'\n', 0, 1));
    printLines(console, "\nExit codes:");
    for (const auto [code, meaning] : manual.exitCodes.asKeyValueRange())
        console.print({u"  %1  "_s.arg(code), meaning});
    printLines(console, "\nRun \"kubectl tidewatch COMMAND --help\" for a command's options.");
}

void printHelp(const Command& command, const QCommandLineParser& parser)
{
    const QString generated = parser.helpText();
    out().print(
        {u"Usage: kubectl tidewatch %1 [options]"_s.arg(QString(command.name + u' ' + command.syntax).trimmed())});
    printLines(out(),
               u"\n%1\n\nExamples:\n%2\n\n%3"_s.arg(command.summary, command.examples,
                                                    generated.mid(generated.indexOf("Options:")).trimmed()));
}

Result<QList<SessionOptions>> sessionsFor(const Command& command, const QCommandLineParser& parser)
{
    const Result<QStringList> contexts = contextsFrom(parser);
    if (!contexts)
        return contexts.error();
    if (contexts->size() > 1 && !command.takesSeveralContexts)
        return usageError(u"%1 takes one context, not %2."_s.arg(command.name, listed(*contexts)));
    Result<SessionOptions> session = sessionOptionsFrom(parser);
    if (!session)
        return session.error();
    session->connection.interactive = isatty(STDIN_FILENO) != 0;

    QList<SessionOptions> sessions;
    for (const QString& context : contexts->isEmpty() ? QStringList{QString()} : *contexts) {
        session->connection.context = context;
        sessions.append(*session);
    }
    return sessions;
}

Exit runCommand(const Command& command, const Manual& manual, const QStringList& arguments)
{
    QCommandLineParser parser;
    parser.addOptions(usageOf(command).options + manual.program.options);
    const auto misused = [&](const QString& detail) {
        return fail({.kind = Error::Kind::Input,
                     .detail = detail,
                     .hint = u"See \"kubectl tidewatch %1 --help\"."_s.arg(command.name)});
    };
    if (!parser.parse(arguments))
        return misused(parser.errorText());
    if (parser.isSet("help")) {
        printHelp(command, parser);
        return Exit::Ok;
    }

    const QStringList operands = parser.positionalArguments().mid(1);
    if (operands.isEmpty() != command.syntax.isEmpty() && !command.syntax.startsWith(u'['))
        return misused(
            u"%1 takes %2."_s.arg(command.name, command.syntax.isEmpty() ? u"no arguments"_s : command.syntax));
    const std::optional<Output> output
        = parser.isSet("output") ? valueIn(outputNames, parser.value("output")) : Output::Table;
    if (!output || !command.outputs.contains(*output))
        return misused(u"-o takes %1, not \"%2\"."_s.arg(describeOutputs(command), parser.value("output")));
    const Result<QList<SessionOptions>> sessions = sessionsFor(command, parser);
    if (!sessions)
        return misused(sessions.error().detail);
    return command.run({parser, operands, sessions->first(), *output, *sessions});
}

QList<QCommandLineOption> everyOption(const Manual& manual)
{
    QMap<QStringList, QCommandLineOption> byNames;
    for (const Usage& usage : manual.commands + QList{manual.program}) {
        for (const QCommandLineOption& option : usage.options)
            byNames.insert(option.names(), option);
    }
    return byNames.values();
}

Exit dispatch(const QStringList& typed)
{
    const QList<Command> commands{scanCommand(),    explainCommand(),  drainCheckCommand(),
                                  storageCommand(), timelineCommand(), fixCommand(),
                                  auditCommand(),   recordCommand(),   journalCommand()};
    const Manual manual = pluginManual(commands);
    if (printedFromManual(manual, typed))
        return Exit::Ok;
    const QStringList arguments = takingVerbosity(typed);

    // As with kubectl, flags may come before the command, so finding it takes a parser that knows them all.
    QCommandLineParser anyCommand;
    anyCommand.addOptions(everyOption(manual));
    const bool parsed = anyCommand.parse(arguments);
    const QString name = anyCommand.positionalArguments().value(0);

    if (anyCommand.isSet("version")) {
        out().print({"kubectl-tidewatch " TIDEWATCH_VERSION});
        return Exit::Ok;
    }
    if (const auto command = std::ranges::find(commands, name, &Command::name); command != commands.end())
        return runCommand(*command, manual, arguments);
    if (!parsed || (!name.isEmpty() && name != "help"))
        return fail({.kind = Error::Kind::Input,
                     .detail = parsed ? u"There is no command \"%1\"."_s.arg(name) : anyCommand.errorText(),
                     .hint = u"See \"kubectl tidewatch --help\"."_s});
    if (anyCommand.isSet("help") || name == "help") {
        printOverview(out(), manual);
        return Exit::Ok;
    }
    printLines(err(), manual.program.summary + firstSteps);
    return Exit::CouldNotRun;
}

// Otherwise the next file or connection takes the number of a stream that was closed, and receives what is printed.
void occupyClosedStreams()
{
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (fcntl(stream, F_GETFD) < 0)
            std::ignore = open("/dev/null", O_RDONLY);
    }
}

Exit runProgram(int argc, char** argv)
{
    occupyClosedStreams();
    const QCoreApplication application(argc, argv);
    const Exit exit = dispatch(QCoreApplication::arguments());
    const std::optional<Error> lost = out().failure();
    if (!lost)
        return exit;
    const Exit failed = fail(*lost);
    // That a cluster is changed in part is the graver news.
    return exit == Exit::Unfinished ? exit : failed;
}

} // namespace

Exit fail(const Error& error)
{
    err().paragraph({"error: ", Style::Red}, error.message());
    if (!error.hint.isEmpty())
        err().paragraph("       ", error.hint);
    return Exit::CouldNotRun;
}

} // namespace tidewatch::plugin

int main(int argc, char** argv)
{
    return int(tidewatch::plugin::runProgram(argc, argv));
}
