#include "core/operators/common/pd_config.h"

#include "core/base/literals.h"

#include <QRegularExpression>

namespace tidewatch {
namespace {

/// The key can be under a table's header, dotted, or in an inline table, and each part of it can be quoted.
std::optional<int> maxReplicasInToml(const QString& toml)
{
    if (!toml.contains("max-replicas"_L1))
        return std::nullopt;
    static const QRegularExpression noise(uR"(#.*|[\s"'])"_s);
    static const QRegularExpression setting(uR"(\Areplication(?:\.|=\{(?:.*,)?)max-replicas=\+?(\d+))"_s);
    QString table;
    for (QString line : toml.split(u'\n')) {
        line.remove(noise);
        if (line.startsWith(u'[') && line.endsWith(u']'))
            table = line.sliced(1).chopped(1) + u'.';
        else if (const QRegularExpressionMatch match = setting.match(QString(table + line)); match.hasMatch())
            return match.captured(1).toInt();
    }
    return std::nullopt;
}

} // namespace

std::optional<int> decodeMaxReplicas(const JsonView& config)
{
    const int copies = config.isString() ? maxReplicasInToml(config.text()).value_or(0)
                                         : config["replication"]["max-replicas"].count();
    // PD takes 0 for unset.
    return copies > 0 ? std::optional(copies) : std::nullopt;
}

QJsonValue excerptOfPdConfig(std::string_view member, const JsonView& config, const QString& mask)
{
    const std::optional<int> copies = member == "config" ? decodeMaxReplicas(config) : std::nullopt;
    return copies ? u"# \"%1\"\nreplication.max-replicas = %2"_s.arg(mask, QString::number(*copies)) : QJsonValue();
}

} // namespace tidewatch
