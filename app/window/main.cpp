#include "app/common/interrupts.h"
#include "app/common/manual.h"
#include "app/common/session_flags.h"
#include "core/base/platform.h"
#include "core/base/text.h"
#include "ui/window/main_window.h"

#include <QApplication>
#include <QCommandLineParser>
#include <QDir>
#include <QFontDatabase>

#include <algorithm>
#include <cstdio>

using namespace tidewatch;

namespace {

constexpr int couldNotRun = 2;

Manual windowManual()
{
    QStringList views;
    for (const PageKind& page : allPages())
        views.append(page.view);
    const QList<QCommandLineOption> own{
        {{u"h"_s, u"help"_s}, u"Print this help."_s},
        {u"version"_s, u"Print the version."_s},
        {u"view"_s, u"The page to start on: %1."_s.arg(views.join(", ")), u"PAGE"_s},
        {u"demo"_s, u"Replay a built-in recording of five incidents. It needs no cluster."_s},
        {u"audit-log"_s, u"Open this API server audit log on the Churn page. Repeatable."_s, u"FILE"_s},
    };
    return {
        .title = "desktop console for databases on Kubernetes",
        .program
        = {.name = "tidewatch",
           .summary = "Shows what is wrong with the databases of a Kubernetes cluster, and fixes it once you confirm.",
           .examples = "# Open the current context\n"
                       "tidewatch\n"
                       "# Open two contexts side by side\n"
                       "tidewatch --context prod --context staging\n"
                       "# Look at the PVCs of one namespace, and send no write\n"
                       "tidewatch --context prod -n shop --view claims --read-only",
           .options = own + sessionFlags(),
           .choices = {{"view", views}}},
        .exitCodes = {{0, "the window was closed"}, {couldNotRun, "could not run"}}};
}

bool choosesCluster(const QCommandLineParser& parser)
{
    const QStringList neutral{"view",       "audit-log",  "read-only", "grace",         "helm",
                              "prometheus", "also-watch", "A",         "all-namespaces"};
    return std::ranges::any_of(parser.optionNames(), [&](const QString& name) { return !neutral.contains(name); });
}

// Under an application of its own, so that --help, --version and mistakes need no display.
Result<WindowOptions> readArguments(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    const Manual manual = windowManual();
    if (printedFromManual(manual, QCoreApplication::arguments()))
        std::exit(0);
    QCommandLineParser parser;
    parser.setApplicationDescription(manual.program.summary);
    parser.addOptions(manual.program.options);
    if (!parser.parse(takingVerbosity(QCoreApplication::arguments())))
        return usageError(parser.errorText());
    if (parser.isSet(u"help"_s))
        parser.showHelp();
    if (parser.isSet(u"version"_s))
        parser.showVersion();
    if (!parser.positionalArguments().isEmpty())
        return usageError(u"Unexpected argument '%1'."_s.arg(parser.positionalArguments().first()));

    const QString view = parser.value(u"view"_s);
    if (parser.isSet(u"view"_s) && !manual.program.choices["view"].contains(view))
        return usageError(u"--view takes one of %1, not '%2'."_s.arg(manual.program.choices["view"].join(", "), view));
    Result<SessionOptions> session = sessionOptionsFrom(parser);
    if (!session)
        return session.error();
    const Result<QStringList> contexts = contextsFrom(parser);
    if (!contexts)
        return contexts.error();
    if (parser.isSet(u"demo"_s) && session->readsFiles())
        return usageError(u"Give either --demo or --from."_s);
    if (parser.isSet(u"demo"_s))
        session->from.paths = {demoRecording};
    session->connection.interactive = false;
    session->depth = Depth::Findings;
    const auto grace = parser.isSet(u"grace"_s) ? std::optional(session->rules.grace) : std::nullopt;
    return WindowOptions{*session, grace, view, parser.values(u"audit-log"_s), *contexts, !choosesCluster(parser)};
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
    keepLargeBuffersApart();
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
    // An archive brings its fonts.
    for (const QFileInfo& font :
         QDir(QCoreApplication::applicationDirPath() + "/../share/tidewatch/fonts").entryInfoList(QDir::Files))
        QFontDatabase::addApplicationFont(font.filePath());
    MainWindow window(*options);
    window.show();
    // The window then ends in order, and a fix that is running cleans up.
    onInterrupt(&window, [] { QCoreApplication::exit(); });
    return QApplication::exec();
}
