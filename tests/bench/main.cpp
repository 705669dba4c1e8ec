#include "tests/bench/figures.h"
#include "tests/bench/parts.h"

#include <QCommandLineParser>
#include <QCoreApplication>

#include <csignal>

using namespace tidewatch;

namespace {

constexpr int clusters = 1000;

struct Part {
    QString name;
    void (*measure)(const bench::Server&);
};

const QList<Part>& parts()
{
    static const QList<Part> all{{"scan", bench::measureScan},       {"window", bench::measureWindow},
                                 {"busy", bench::measureBusyWindow}, {"change", bench::measureOneChange},
                                 {"shapes", bench::measureShapes},   {"one", bench::measureOneDatabase},
                                 {"links", bench::measureLinks},     {"timeline", bench::measureTimeline},
                                 {"files", bench::measureFiles},     {"audit", bench::measureAudit}};
    return all;
}

void hold(const bench::Server& server)
{
    static volatile std::sig_atomic_t interrupted = 0;
    for (const int number : {SIGINT, SIGTERM})
        std::signal(number, [](int) { interrupted = 1; });
    qInfo("Until Ctrl-C, measure with --sandbox %s, or use the kubeconfig in that folder.",
          qPrintable(server.folder()));
    while (!sandbox::waitUntil([] { return interrupted != 0; })) { }
}

} // namespace

int main(int argc, char** argv)
try {
    const QCoreApplication application(argc, argv);
    QStringList names;
    for (const Part& part : parts())
        names << part.name;
    QCommandLineParser parser;
    parser.setApplicationDescription("Measures Tidewatch and its peers on 1,000 clusters in a local control plane.");
    parser.addHelpOption();
    parser.addOptions({{"hold", "Only fill the sandbox, and keep it running."},
                       {"sandbox", "Use the sandbox that --hold keeps running in this folder.", "DIR"}});
    parser.addPositionalArgument("PART", names.join(", ") + ". The default is all of them.", "[PART...]");
    parser.process(application);
    const QStringList wanted = parser.positionalArguments().isEmpty() ? names : parser.positionalArguments();
    for (const QString& name : wanted)
        bench::require(names.contains(name), "one of " + names.join(", ") + ", not " + name);

    const bench::Server server
        = parser.isSet("sandbox") ? bench::Server(parser.value("sandbox")) : bench::Server(clusters);
    if (parser.isSet("hold")) {
        hold(server);
        return 0;
    }
    bench::printHeading();
    for (const Part& part : parts()) {
        if (wanted.contains(part.name))
            part.measure(server);
    }
    return 0;
} catch (const std::exception& failure) {
    qCritical("%s", failure.what());
    return 1;
}
