#include "core/operators/catalogue.h"
#include "core/replay/recording_writer.h"
#include "tests/bench/corpus.h"
#include "tests/bench/parts.h"
#include "tests/bench/programs.h"

namespace tidewatch::bench {
namespace {

QStringList scanOf(const QString& file)
{
    return {built("kubectl-tidewatch"), "scan", "-o", "json", "--from", file};
}

QString writeDump(const Server& server, int copies)
{
    QFile dump(scratchFile(QString("dump-%1.json").arg(copies)));
    require(dump.open(QIODevice::WriteOnly), "to write " + dump.fileName());
    QByteArray before = R"({"apiVersion":"v1","items":[)";
    for (const Served& object : corpusOf(server)) {
        for (int copy = 0; copy < (object.cluster < 0 ? 1 : copies); ++copy) {
            const QByteArray json = object.cluster < 0 ? object.json : twinOf(object, copy, server.clusters());
            require(dump.write(std::exchange(before, ",\n") + json) > 0, "room for " + dump.fileName());
        }
    }
    dump.write(R"(],"kind":"List","metadata":{"resourceVersion":""}})");
    return dump.fileName();
}

void measureDumps(const Server& server)
{
    constexpr int copies = 10;
    const QString one = writeDump(server, 1);
    const QString many = writeDump(server, copies);
    costOf(scanOf(many) << "--whole-dump", scratchFile("report.json"));
    checkReport(scratchFile("report.json"), copies * server.clusters());

    const QList<Cost> costs = medianCosts({scanOf(one) << "--whole-dump", scanOf(many) << "--whole-dump"}, 3);
    QFile::remove(many);
    const double time = costs[1].time / costs[0].time;
    const double memory = costs[1].mebibytes / costs[0].mebibytes;
    printFigure("`scan --from` a dump of the estate", show(costs[0]));
    printTarget("of ten times as many clusters",
                QString("%1 times the time, %2 times the memory").arg(time, 0, 'f', 1).arg(memory, 0, 'f', 1),
                "12 times", time <= 12 && memory <= 12);
}

/// The estate, and then its pods and Services changing in turn, 500 a second.
class BusyRecording {
public:
    BusyRecording(const Server& server, const QString& path)
        : m_writer(*replay::RecordingWriter::create(standardCatalogue(), path))
    {
        m_writer->begin("bench", server.address(), [this] { return m_now; });
        for (const Resource* resource : standardCatalogue().resources()) {
            m_writer->listStarted(*resource, {});
            for (const Served& object : corpusOf(server)) {
                if (standardCatalogue().find(object.group, object.kind) == resource)
                    m_writer->listItem(*resource, {}, *m_parser.parse(object.json));
            }
            m_writer->listFinished(*resource, {});
            m_writer->coverageSet(*resource, {}, {Coverage::State::Live});
        }
        m_writer->loaded({});
        std::ranges::copy_if(corpusOf(server), std::back_inserter(m_changing),
                             [](const Served& object) { return object.kind == "Pod" || object.kind == "Service"; });
    }

    void changeUntil(qint64 changes)
    {
        while (m_writer->changes() < changes) {
            const Served& object = m_changing[m_writer->changes() % m_changing.size()];
            m_now += 2ms;
            m_writer->changed(*standardCatalogue().find(object.group, object.kind),
                              *m_parser.parse(changedVersionOf(object, m_writer->changes())), m_now);
        }
        m_writer->tick();
    }

private:
    Time m_now = localNow();
    std::shared_ptr<replay::RecordingWriter> m_writer;
    JsonParser m_parser;
    QList<Served> m_changing;
};

void measureReplay(const Server& server)
{
    // A recording that is still being written opens as far as it has come.
    const QString path = scratchFile("busy.recording");
    BusyRecording recording(server, path);
    recording.changeUntil(250'000);
    const Cost quarter = costOf(scanOf(path));
    recording.changeUntil(1'000'000);
    const Cost whole = costOf(scanOf(path));
    printTarget("A million changes, replayed (one run)",
                QString("%1; %2 after the first quarter").arg(show(whole), showMemory(quarter.mebibytes)),
                "memory within 5%", whole.mebibytes <= quarter.mebibytes * 1.05);
}

} // namespace

void measureFiles(const Server& server)
{
    measureDumps(server);
    measureReplay(server);
}

} // namespace tidewatch::bench
