#include "tests/support/plugin.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QTest>

namespace tidewatch::testing {

QJsonObject PluginRun::json() const
{
    return QJsonDocument::fromJson(out.toUtf8()).object();
}

QJsonObject PluginRun::finding(const QString& rule, const QString& name) const
{
    const QJsonArray findings = json().value("findings").toArray();
    for (const auto& entry : findings) {
        const QJsonObject finding = entry.toObject();
        if (finding["rule"] == rule && finding["object"]["name"] == name)
            return finding;
    }
    return {};
}

QByteArray PluginRun::transcript() const
{
    return "exit " + QByteArray::number(exitCode) + '\n' + (err + out).toUtf8();
}

std::unique_ptr<QProcess> startPlugin(const QString& kubeconfig, const QStringList& arguments)
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("KUBECONFIG", kubeconfig);
    auto process = std::make_unique<QProcess>();
    process->setProcessEnvironment(environment);
    process->setStandardInputFile(QProcess::nullDevice());
    process->start(TIDEWATCH_BIN_DIR "/kubectl-tidewatch", arguments);
    return process;
}

PluginRun finishPlugin(QProcess& process)
{
    constexpr int patienceMs = 400'000;
    const bool ended = QTest::qWaitFor([&] { return process.state() == QProcess::NotRunning; }, patienceMs);
    const bool exited
        = ended && process.error() != QProcess::FailedToStart && process.exitStatus() == QProcess::NormalExit;
    return {exited ? process.exitCode() : -1, QString::fromUtf8(process.readAllStandardOutput()),
            QString::fromUtf8(process.readAllStandardError())};
}

PluginRun runPlugin(const QString& kubeconfig, const QStringList& arguments)
{
    return finishPlugin(*startPlugin(kubeconfig, arguments));
}

} // namespace tidewatch::testing
