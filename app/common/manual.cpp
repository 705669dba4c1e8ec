#include "app/common/manual.h"

#include "core/base/literals.h"

#include <QTextStream>

namespace tidewatch {
namespace {

QString roffEscaped(QString text)
{
    return text.replace(u'\\', u"\\e"_s).replace(u'-', u"\\-"_s).replace(u'\'', u"\\(aq"_s);
}

// The zero-width character keeps a line that starts with a full stop from being read as a request.
QString roffLine(const QString& text)
{
    return "\\&" + roffEscaped(text) + u'\n';
}

QString roffSynopsis(const QString& call, const QString& syntax)
{
    return u"\\fB%1\\fR %2[options]\n.br\n"_s.arg(roffEscaped(call),
                                                  syntax.isEmpty() ? QString() : roffEscaped(syntax) + u' ');
}

QString roffOptions(const QList<QCommandLineOption>& options)
{
    QString roff;
    for (const QCommandLineOption& option : options) {
        QStringList names;
        for (const QString& name : option.names())
            names.append("\\fB" + roffEscaped((name.size() == 1 ? "-" : "--") + name) + "\\fR");
        const QString value = option.valueName().isEmpty() ? QString() : " \\fI" + option.valueName() + "\\fR";
        roff += ".TP\n" + names.join(", ") + value + u'\n' + roffLine(option.description());
    }
    return roff;
}

QString roffExamples(const QString& examples)
{
    QString roff;
    for (const QString& line : examples.split(u'\n', Qt::SkipEmptyParts)) {
        const QString text = line.trimmed();
        roff += text.startsWith(u'#') ? ".PP\n" + roffLine(text.mid(2) + u':') : ".RS\n" + roffLine(text) + ".RE\n";
    }
    return roff;
}

QString manPageOf(const Manual& manual)
{
    const Usage& program = manual.program;
    QString roff = u".TH %1 1 \"\" \"Tidewatch %2\"\n.nh\n.ad l\n.SH NAME\n%3 \\- %4\n.SH SYNOPSIS\n"_s.arg(
        roffEscaped(program.name.toUpper()), QStringLiteral(TIDEWATCH_VERSION), roffEscaped(program.name),
        roffEscaped(manual.title));
    if (manual.commands.isEmpty())
        roff += roffSynopsis(program.name, program.syntax);
    for (const Usage& command : manual.commands)
        roff += roffSynopsis(program.name + u' ' + command.name, command.syntax);
    roff += ".SH DESCRIPTION\n" + roffLine(program.summary);

    QString examples = roffExamples(program.examples);
    if (!manual.commands.isEmpty())
        roff += ".SH COMMANDS\n";
    for (const Usage& command : manual.commands) {
        roff += ".SS " + roffEscaped(command.name) + u'\n' + roffLine(command.summary) + roffOptions(command.options);
        examples += roffExamples(command.examples);
    }
    roff += ".SH OPTIONS\n" + roffOptions(program.options) + ".SH EXIT STATUS\n";
    for (const auto [code, meaning] : manual.exitCodes.asKeyValueRange())
        roff += u".TP\n%1\n"_s.arg(code) + roffLine(meaning);
    QStringList others{"tidewatch", "kubectl-tidewatch", "kubectl"};
    others.removeOne(program.name);
    return roff + ".SH EXAMPLES\n" + examples + ".SH SEE ALSO\n" + roffLine(others.join("(1), ") + "(1)");
}

} // namespace

bool printedFromManual(const Manual& manual, const QStringList& commandLine)
{
    const QString request = commandLine.value(1);
    if (request == "__man-page"_L1)
        QTextStream(stdout) << manPageOf(manual);
    else if (request == "__complete"_L1)
        QTextStream(stdout) << completionsOf(manual, commandLine.mid(2));
    else
        return false;
    return true;
}

} // namespace tidewatch
