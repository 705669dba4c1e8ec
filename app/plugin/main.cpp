#include "app/plugin/command.h"
#include "app/plugin/console.h"
#include "core/base/text.h"

#include <QCoreApplication>

#include <unistd.h>

namespace tidewatch::plugin {
namespace {

void addCommonFlags(QCommandLineParser& parser)
{
    parser.addOptions({{{"o", "output"}, "table (the default) or json.", "FORMAT"},
                       {{"h", "help"}, "Show this help."},
                       {"version", "Show the version."}});
    addSessionFlags(parser);
}

void printLines(const Console& console, const QString& text)
{
    for (const QString& line : text.split(u'\n'))
        console.print({line});
}

void printOverview(const Console& console, const QList<Command>& commands)
{
    printLines(
        console,
        "Finds and fixes stuck Services, wasted writes, stalled volume expansions and leftover claims\n"
        "for TiDB and other databases on Kubernetes.\n\nUsage: kubectl tidewatch COMMAND [options]\n\nCommands:");
    for (const Command& command : commands)
        console.paragraph({"  " + command.name.leftJustified(10), Style::Bold}, command.summary);
    printLines(console, "\nExamples:");
    for (const Command& command : commands)
        printLines(console, command.examples.section(u'\n', 0, 1));
    printLines(console,
               "\nExit codes:\n"
               "  0  ran, fixed, or nothing to do\n"
               "  1  with --fail-on: a finding of that severity or worse, or an incomplete scan\n"
               "  2  could not run\n"
               "  3  refused; nothing was written\n"
               "  4  written, but the result was not observed, or the plan stopped part-way\n\n"
               "Run \"kubectl tidewatch COMMAND --help\" for a command's options.");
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

Exit runCommand(const Command& command, const QStringList& arguments)
{
    QCommandLineParser parser;
    parser.addOptions(command.options);
    addCommonFlags(parser);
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
    if (operands.isEmpty() != command.syntax.isEmpty())
        return misused(
            u"%1 takes %2."_s.arg(command.name, command.syntax.isEmpty() ? u"no arguments"_s : command.syntax));
    const QString output = parser.value("output");
    if (parser.isSet("output") && output != "table" && output != "json")
        return misused(u"-o takes table or json, not \"%1\"."_s.arg(output));
    Result<SessionOptions> session = sessionOptionsFrom(parser);
    if (!session)
        return misused(session.error().detail);
    session->connection.interactive = isatty(STDIN_FILENO) != 0;
    return command.run({parser, operands, *session, output == "json" ? Output::Json : Output::Table});
}

Exit dispatch(const QStringList& arguments)
{
    const QList<Command> commands{scanCommand(), fixCommand(), auditCommand(), recordCommand(), journalCommand()};
    // As with kubectl, flags may come before the command, so finding it takes a parser that knows them all.
    QCommandLineParser anyCommand;
    addCommonFlags(anyCommand);
    for (const Command& command : commands)
        anyCommand.addOptions(command.options);
    const bool parsed = anyCommand.parse(arguments);
    const QString name = anyCommand.positionalArguments().value(0);

    if (anyCommand.isSet("version")) {
        out().print({"kubectl-tidewatch " TIDEWATCH_VERSION});
        return Exit::Ok;
    }
    if (const auto command = std::ranges::find(commands, name, &Command::name); command != commands.end())
        return runCommand(*command, arguments);
    if (!parsed || (!name.isEmpty() && name != "help"))
        return fail({.kind = Error::Kind::Input,
                     .detail = parsed ? u"There is no command \"%1\"."_s.arg(name) : anyCommand.errorText(),
                     .hint = u"See \"kubectl tidewatch --help\"."_s});
    const bool asked = anyCommand.isSet("help") || name == "help";
    printOverview(asked ? out() : err(), commands);
    return asked ? Exit::Ok : Exit::CouldNotRun;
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
    const QCoreApplication application(argc, argv);
    return int(tidewatch::plugin::dispatch(QCoreApplication::arguments()));
}
