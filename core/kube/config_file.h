#pragma once

#include "core/io/yaml.h"

#include <QMap>
#include <QStringList>

namespace tidewatch::kube {

constexpr qint64 largestConfigFile = 16 << 20;

/// Reads a kubeconfig, or a file that one names.
Result<QByteArray> readConfigFile(const QString& path);

/// Reads the typed fields of one map in a kubeconfig. A field of the wrong type reads as empty, and the first such
/// problem is kept for the caller to ask about once, at the end. No problem quotes a value.
class ConfigFields {
public:
    ConfigFields() = default;
    ConfigFields(YamlNode node, QString file);

    explicit operator bool() const { return !m_node.isNull(); }
    const QString& file() const { return m_file; }
    const YamlNode& node() const { return m_node; }

    QString text(QAnyStringView key) const;
    bool flag(QAnyStringView key) const;
    QByteArray base64(QAnyStringView key) const;
    /// Relative to the folder of the file.
    QString path(QAnyStringView key) const;
    QStringList texts(QAnyStringView key) const;
    ConfigFields map(QAnyStringView key) const;
    QList<ConfigFields> maps(QAnyStringView key) const;

    /// Records a problem at the line of `key`.
    void reject(QAnyStringView key, const QString& problem, const QString& hint = {}) const;
    const std::optional<Error>& problem() const { return *m_problem; }
    /// The same map with problems of its own, so that one broken entry does not spoil the others.
    ConfigFields detached() const { return {m_node, m_file}; }

private:
    YamlNode typed(const YamlNode& value, YamlNode::Type type, QAnyStringView key) const;
    ConfigFields child(const YamlNode& node) const;

    YamlNode m_node;
    QString m_file;
    std::shared_ptr<std::optional<Error>> m_problem = std::make_shared<std::optional<Error>>();
};

/// Several kubeconfig files as one. The first file to use a name supplies that whole entry.
struct MergedConfig {
    QStringList files; ///< those that exist
    QString currentContext;
    QMap<QString, ConfigFields> clusters;
    QMap<QString, ConfigFields> users;
    QMap<QString, ConfigFields> contexts;
};

/// Skips files that do not exist.
Result<MergedConfig> mergeConfigFiles(const QStringList& paths);

} // namespace tidewatch::kube
