#include "core/domain/kubectl.h"

#include "core/base/text.h"

#include <algorithm>

namespace tidewatch {
namespace {

QString shellLine(QStringList words)
{
    std::ranges::transform(words, words.begin(), shellQuoted);
    return words.join(u' ');
}

/// Those that kubectl knows too. Each takes a value.
QStringList kubectlFlagsIn(const QStringList& connection)
{
    static const QStringList shared{"--kubeconfig", "--context", "--cluster", "--user",
                                    "--server",     "--as",      "--as-uid",  "--as-group"};
    QStringList flags;
    for (qsizetype index = 0; index + 1 < connection.size(); ++index) {
        if (shared.contains(connection[index]))
            flags += connection.mid(index++, 2);
    }
    return flags;
}

} // namespace

QString kubectl(const QString& ns, const QStringList& words)
{
    return shellLine((ns.isEmpty() ? QStringList{"kubectl"} : QStringList{"kubectl", "-n", ns}) + words);
}

QString commandOf(const ManualStep& step, const QStringList& connection)
{
    const QString program = u"kubectl "_s;
    if (connection.isEmpty() || !step.command.startsWith(program))
        return step.command;
    // kubectl takes no flag before a plugin's name, and a flag after "--" would go to the command in the pod.
    if (step.command.startsWith("kubectl tidewatch "_L1))
        return step.command + u' ' + shellLine(connection);
    return shellLine(QStringList{"kubectl"} + kubectlFlagsIn(connection)) + u' ' + step.command.mid(program.size());
}

} // namespace tidewatch
