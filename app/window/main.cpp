#include "app/common/interrupts.h"
#include "app/common/session_flags.h"
#include "core/base/text.h"
#include "ui/shell/main_window.h"

#include <QApplication>
#include <QCommandLineParser>

#include <cstdio>

using namespace tidewatch;

namespace {

constexpr int couldNotRun = 2;

// Under an application of its own, so that --help, --version and mistakes need no display.
Result<WindowOptions> readArguments(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    const QString views = u"clusters, services, churn, expansions, claims or journal"_s;
    QCommandLineParser parser;
    parser.setApplicationDescription(
        u"Shows what is wrong with the databases of a Kubernetes cluster, and fixes it once you confirm."_s);
    parser.addOptions({
        {{u"h"_s, u"help"_s}, u"Print this help."_s},
        {u"version"_s, u"Print the version."_s},
        {u"view"_s, u"The page to start on: %1."_s.arg(views), u"PAGE"_s, u"clusters"_s},
        {u"audit-log"_s, u"Open this API server audit log on the Churn page. Repeatable."_s, u"FILE"_s},
    });
    addSessionFlags(parser);
    if (!parser.parse(QCoreApplication::arguments()))
        return usageError(parser.errorText());
    if (parser.isSet(u"help"_s))
        parser.showHelp();
    if (parser.isSet(u"version"_s))
        parser.showVersion();
    if (!parser.positionalArguments().isEmpty())
        return usageError(u"Unexpected argument '%1'."_s.arg(parser.positionalArguments().first()));

    const std::optional<PageId> view = parsePageId(parser.value(u"view"_s));
    if (!view)
        return usageError(u"--view takes %1, not '%2'."_s.arg(views, parser.value(u"view"_s)));
    Result<SessionOptions> session = sessionOptionsFrom(parser);
    if (!session)
        return session.error();
    session->connection.interactive = false;
    const auto grace = parser.isSet(u"grace"_s) ? std::optional(session->rules.grace) : std::nullopt;
    return WindowOptions{*session, grace, *view, parser.values(u"audit-log"_s)};
}

// Without one, Qt aborts with a message about its plugins.
bool lacksDisplay()
{
#ifdef Q_OS_LINUX
    return qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY")
        && qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM");
#else
    return false;
#endif
}

int fail(const Error& error)
{
    std::fprintf(stderr, "tidewatch: %s\n", qUtf8Printable(printable((error.message() + u' ' + error.hint).trimmed())));
    return couldNotRun;
}

} // namespace

int main(int argc, char** argv)
{
    QCoreApplication::setApplicationName(u"tidewatch"_s);
    QCoreApplication::setApplicationVersion(QStringLiteral(TIDEWATCH_VERSION));
    const Result<WindowOptions> options = readArguments(argc, argv);
    if (!options)
        return fail(options.error());
    if (lacksDisplay())
        return fail(
            {Error::Kind::Input, {}, u"There is no display."_s, u"In a terminal, use kubectl tidewatch scan."_s});

    const QApplication application(argc, argv);
    QGuiApplication::setDesktopFileName(u"tidewatch"_s);
    MainWindow window(*options);
    window.show();
    // The window then ends in order, and a fix that is running cleans up.
    onInterrupt(&window, [] { QCoreApplication::exit(); });
    return QApplication::exec();
}
