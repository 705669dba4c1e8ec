#include "tests/real/take.h"

#include <QDir>
#include <QFileInfo>
#include <QJsonDocument>
#include <QTest>

#include <csignal>
#include <utility>

namespace tidewatch::testing {

using fixtures::Manifest;
using sandbox::Failure;

QStringList linesOf(const PluginRun& scan)
{
    const Manifest report(scan.json());
    QStringList lines = report.flag("complete") ? QStringList() : QStringList{"incomplete"};
    for (const Manifest& cluster : report.items("clusters"))
        lines
            << QString("cluster %1 %2/%3").arg(cluster.text("health"), cluster.text("namespace"), cluster.text("name"));
    for (const Manifest& finding : report.items("findings")) {
        // An operator whose period is seconds makes its StatefulSets look busy. The health has a line already.
        if (finding.text("verdict") == "busy" || finding.text("rule") == "cluster-health")
            continue;
        // A provisioner names a volume at random.
        const bool isVolume = finding.text("object.kind") == "PersistentVolume";
        const QString object
            = isVolume ? "volume" : finding.text("object.namespace") + '/' + finding.text("object.name");
        lines << finding.text("rule") + ' ' + finding.text("verdict") + ' ' + object;
    }
    lines.sort();
    return lines;
}

sandbox::Outcome replayTake(const QString& base)
{
    const QList<Manifest> moments
        = Manifest(QJsonDocument::fromJson(sandbox::contentOf(base + ".json")).object()).items("moments");
    if (moments.isEmpty())
        return {base + ".json lists no moment."};
    for (const Manifest& moment : moments) {
        const PluginRun run
            = runPlugin({},
                        QStringList{"scan", "--from", base + ".tidewatch", "--at", moment.text("at"), "-o", "json"}
                            + moment.at("flags").toVariant().toStringList());
        if (linesOf(run) != moment.at("expected").toVariant().toStringList())
            return {"Replayed at \"" + moment.text("moment") + "\", the scan says:\n" + linesOf(run).join('\n')
                    + run.err};
    }
    return {};
}

void require(bool holds, const QString& what)
{
    if (!holds)
        throw Failure("Expected " + what);
}

sandbox::Outcome Take::play(sandbox::Options options, const std::function<void(Take&)>& scenario)
{
    options.realPrograms = sandbox::realProgramsFolder();
    options.auditRules = sandbox::auditWrites();
    Take take;
    if (sandbox::Outcome started = take.m_sandbox.start(options); !started.ok())
        return started;
    try {
        scenario(take);
        take.finishRecording();
        return {};
    } catch (const Failure& failure) {
        if (take.m_recorder) {
            take.m_recorder->kill();
            take.m_recorder->waitForFinished();
        }
        for (const QString& name : take.m_sandbox.cast().keys()) {
            const sandbox::Program& program = sandbox::programs()[name];
            const QStringList log = take.m_sandbox.standIn(program.prepare ? name : program.partOf).log();
            for (const QString& line : log.mid(log.size() - 6))
                qInfo("%s: %s", qPrintable(name), qPrintable(line));
        }
        return {QString::fromUtf8(failure.what())};
    }
}

void Take::change(const Manifest& object, const QString& path, const QJsonValue& value) const
{
    api().patch(object, Manifest().set(path, value)).orThrow();
}

sandbox::Reply Take::askPd(const Manifest& cluster, const QString& topic) const
{
    return api().send(
        "GET",
        QString("/api/v1/namespaces/%1/services/%2-pd:2379/proxy/pd/api/v1/").arg(cluster.ns(), cluster.name())
            + topic);
}

void Take::record(const QString& name)
{
    finishRecording();
    m_name = name;
    const QString file = m_sandbox.filePath(name + ".tidewatch");
    m_recorder = startPlugin(m_sandbox.kubeconfig(), {"record", file, "-A"});
    sandbox::await("the recording to start", [&] { return QFileInfo(file).size() > 1000; });
}

void Take::finishRecording()
{
    if (!m_recorder)
        return;
    kill(pid_t(m_recorder->processId()), SIGINT);
    const PluginRun run = finishPlugin(*std::exchange(m_recorder, {}));
    require(run.exitCode == 0, "a recording: " + run.transcript());

    QJsonArray programs{"kubernetes-" + api().send("GET", "/version").orThrow().text("gitVersion").mid(1)};
    for (const sandbox::Release& release : m_sandbox.cast())
        programs.append(release.name());
    const QJsonObject notes{{"programs", programs}, {"moments", std::exchange(m_moments, {})}};
    const QString base = m_sandbox.filePath(m_name);
    QFile file(base + ".json");
    require(file.open(QIODevice::WriteOnly) && file.write(QJsonDocument(notes).toJson()) > 0 && file.flush(),
            "to save " + file.fileName());
    replayTake(base).orThrow();

    const QString folder = qEnvironmentVariable("TIDEWATCH_KEEP_RECORDINGS");
    if (folder.isEmpty())
        return;
    for (const char* suffix : {".json", ".tidewatch"}) {
        const QString kept = QDir(folder).filePath(m_name + suffix);
        QFile::remove(kept);
        require(QFile::copy(base + suffix, kept), "to save " + kept);
    }
}

PluginRun Take::scan(const QStringList& flags) const
{
    return runPlugin(m_sandbox.kubeconfig(), QStringList{"scan", "-A", "-o", "json"} + m_flags + flags);
}

void Take::expect(const QString& moment, QStringList lines, const QStringList& liveFlags)
{
    lines.sort();
    PluginRun run;
    QDateTime at;
    // Two scans agree, so that the moment between them is not one of transition.
    const bool seen = sandbox::waitUntil([&] {
        QTest::qWait(1000);
        if (linesOf(run = scan(liveFlags)) != lines)
            return false;
        QTest::qWait(1500);
        at = QDateTime::currentDateTimeUtc();
        QTest::qWait(1000);
        return linesOf(run = scan(liveFlags)) == lines;
    });
    if (!seen) {
        const Manifest report(run.json());
        for (const Manifest& item : report.items("clusters") + report.items("findings"))
            qInfo("%s", qPrintable(item.text("reason") + item.text("summary")));
        throw Failure("At \"" + moment + "\", the scan says:\n" + linesOf(run).join('\n') + run.err);
    }
    m_moments.append(QJsonObject{{"moment", moment},
                                 {"at", at.toString(Qt::ISODate)},
                                 {"flags", QJsonArray::fromStringList(m_flags)},
                                 {"expected", QJsonArray::fromStringList(lines)}});
}

PluginRun Take::fix(const QString& ns, const QString& target, const QString& arguments, int exitCode) const
{
    const PluginRun run = runPlugin(m_sandbox.kubeconfig(),
                                    QStringList{"fix", target, "-n", ns, "--confirm", target.section('/', 1)}
                                        + arguments.split(' ') + m_flags);
    if (run.exitCode != exitCode)
        throw Failure(QString("fix %1 %2 exits with %3: %4")
                          .arg(target, arguments)
                          .arg(run.exitCode)
                          .arg((run.out + run.err).right(900)));
    return run;
}

} // namespace tidewatch::testing
