#include "core/kube/plugin_run.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/io/yaml.h"
#include "core/kube/certificates.h"

#include <QDir>
#include <QStandardPaths>

#include <cstdio>
#include <fcntl.h>
#include <sys/ioctl.h>

namespace tidewatch::kube {
namespace {

constexpr qsizetype largestPluginOutput = 1 << 20;

QString execInfo(const ExecPlugin& plugin)
{
    QJsonObject spec{{u"interactive"_s, plugin.interactive}};
    if (!plugin.cluster.isEmpty())
        spec[u"cluster"] = plugin.cluster;
    const QJsonObject info{{u"kind"_s, u"ExecCredential"_s}, {u"apiVersion"_s, plugin.apiVersion}, {u"spec"_s, spec}};
    return QString::fromUtf8(toCompactJson(info));
}

// Closing stdin is not enough: password prompts open /dev/tty. Unlike setsid(), this still lets Ctrl-C through.
void giveUpTerminal()
{
    if (const int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC); terminal >= 0)
        ioctl(terminal, TIOCNOTTY);
}

} // namespace

PluginRun::PluginRun(ExecPlugin plugin, Duration limit)
    : m_plugin(std::move(plugin))
{
    connect(&m_process, &QProcess::readyReadStandardOutput, this, &PluginRun::collectOutput);
    connect(&m_process, &QProcess::readyReadStandardError, this,
            [this] { emit printed(m_decoder(m_process.readAllStandardError())); });
    connect(&m_process, &QProcess::finished, this, &PluginRun::exited);
    connect(&m_process, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
        if (error == QProcess::FailedToStart)
            finish(failure(u"could not be started: "_s + m_process.errorString(), m_plugin.installHint));
    });
    m_deadline.callOnTimeout(this,
                             [this, limit] { finish(failure(u"did not finish within "_s + describeDuration(limit))); });
    m_deadline.start(limit);
    start();
}

PluginRun::~PluginRun()
{
    m_process.disconnect(this);
    m_process.kill();
    m_process.waitForFinished();
}

bool PluginRun::takeTurnAtTerminal()
{
    static QSemaphore terminal(1);
    if (!terminal.tryAcquire())
        return false;
    m_turnAtTerminal = QSemaphoreReleaser(terminal);
    // Straight to the terminal, so that it comes before the prompt of a plugin that may not say whom it asks for.
    std::fprintf(stderr, "Logging in to %s.\n", qUtf8Printable(printable(m_plugin.besideOthersAs)));
    return true;
}

void PluginRun::start()
{
    if (!m_plugin.besideOthersAs.isEmpty()) {
        if (!m_plugin.interactive)
            m_process.setChildProcessModifier(giveUpTerminal);
        else if (!takeTurnAtTerminal())
            return QTimer::singleShot(100ms, this, &PluginRun::start);
    }
    const QString program = m_plugin.command.contains(u'/')
        ? m_plugin.command
        : QStandardPaths::findExecutable(m_plugin.command,
                                         m_plugin.searchPath.split(QDir::listSeparator(), Qt::SkipEmptyParts));
    if (program.isEmpty()) {
        const QString advice = u"Install it, or add its folder to PATH or to the window's extra PATH. "_s;
        finish(failure(u"is not in any folder of the PATH "_s + m_plugin.searchPath, advice + m_plugin.installHint));
        return;
    }
    m_plugin.environment.insert(u"KUBERNETES_EXEC_INFO"_s, execInfo(m_plugin));
    m_process.setProcessEnvironment(m_plugin.environment);
    if (m_plugin.interactive) {
        m_process.setInputChannelMode(QProcess::ForwardedInputChannel);
        m_process.setProcessChannelMode(QProcess::ForwardedErrorChannel);
    } else {
        m_process.setStandardInputFile(QProcess::nullDevice());
    }
    m_process.start(program, m_plugin.arguments);
}

void PluginRun::collectOutput()
{
    m_output += m_process.readAllStandardOutput();
    if (m_output.size() > largestPluginOutput)
        finish(failure(u"printed more than the limit of %1 MiB"_s.arg(largestPluginOutput >> 20)));
}

void PluginRun::exited(int code, QProcess::ExitStatus status)
{
    if (status == QProcess::CrashExit)
        finish(failure(u"was ended by a signal"_s));
    else if (code != 0)
        finish(failure(u"failed with exit code %1"_s.arg(code)));
    else
        finish(decodeOutput());
}

void PluginRun::finish(const Result<IssuedCredential>& result)
{
    m_process.disconnect(this);
    m_deadline.stop();
    // Queued, because the receiver destroys the process that is signalling now.
    QMetaObject::invokeMethod(
        this, [this, result] { emit finished(result); }, Qt::QueuedConnection);
}

Result<IssuedCredential> PluginRun::decodeOutput() const
{
    // As in kubectl, it may be YAML, of which JSON is a part, and need not name its kind.
    const Result<YamlNode> parsed = parseYaml(m_output);
    const QJsonValue root = parsed ? parsed->toJson() : QJsonValue();
    const QString kind = root["kind"_L1].toString();
    if (!root.isObject() || (!kind.isEmpty() && kind != "ExecCredential"_L1))
        return failure(u"did not print an ExecCredential in JSON or YAML"_s);
    if (root["apiVersion"_L1] != m_plugin.apiVersion)
        return failure(u"did not answer in %1, as the kubeconfig asks"_s.arg(m_plugin.apiVersion),
                       u"Update the plugin, or change the kubeconfig's exec.apiVersion."_s);

    const auto status = [&root](QLatin1StringView name) { return root["status"_L1][name].toString(); };
    const IssuedCredential issued{status("token"_L1).toUtf8(), status("clientCertificateData"_L1).toUtf8(),
                                  status("clientKeyData"_L1).toUtf8(), parseTime(status("expirationTimestamp"_L1))};
    if (!fitsInHeader(issued.token))
        return failure(u"gave a token with a line break or a control character in it"_s);
    if (issued.certificate.isEmpty() && issued.key.isEmpty()) {
        if (issued.token.isEmpty())
            return failure(u"gave neither a token nor a certificate"_s);
    } else if (const QString problem = keyPairProblem(issued.certificate, issued.key); !problem.isEmpty()) {
        return failure(u"gave an unusable certificate: "_s + problem);
    }
    return issued;
}

Error PluginRun::failure(const QString& what, const QString& hint) const
{
    return {Error::Kind::Credentials,
            {},
            u"the login plugin %1 %2"_s.arg(m_plugin.command, what),
            hint.isEmpty() ? u"Read what it printed, log in to your cloud or identity provider again, and retry."_s
                           : printable(hint.simplified())};
}

} // namespace tidewatch::kube
