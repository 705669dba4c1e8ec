#include "core/kube/config_file.h"

#include <QDir>
#include <QFile>
#include <QFileInfo>
#include <QSet>

namespace tidewatch::kube {
namespace {

QString describeYamlType(YamlNode::Type type)
{
    switch (type) {
    case YamlNode::Type::Boolean: return u"true or false, without quotes"_s;
    case YamlNode::Type::List: return u"a list"_s;
    case YamlNode::Type::Map: return u"a map of keys and values"_s;
    default: return u"text; quote it if it looks like a number, true or false"_s;
    }
}

void mergeEntries(const ConfigFields& config, const QString& noun, QMap<QString, ConfigFields>& merged)
{
    QSet<QString> seen;
    for (const ConfigFields& entry : config.maps(QString(noun + u's'))) {
        const QString name = entry.text(u"name");
        if (seen.contains(name))
            entry.reject(u"name", u"there is already a %1 named \"%2\""_s.arg(noun, name),
                         u"Rename or remove one of the two."_s);
        seen.insert(name);
        const ConfigFields fields = entry.map(noun).detached();
        if (!merged.contains(name))
            merged.insert(name, fields);
    }
}

Result<> mergeFile(const QString& path, MergedConfig& merged)
{
    const Result<QByteArray> bytes = readConfigFile(path);
    if (!bytes)
        return bytes.error();
    const Result<YamlNode> root = parseYaml(*bytes);
    if (!root)
        return Error{Error::Kind::Config, u"reading "_s + path, root.error().detail,
                     u"Correct the file, or get the kubeconfig again from its source."_s};

    const ConfigFields config(*root, path);
    const QString kind = config.text(u"kind");
    const QString version = config.text(u"apiVersion");
    if ((config && root->type != YamlNode::Type::Map) || (!kind.isEmpty() && kind != u"Config")
        || (!version.isEmpty() && version != u"v1"))
        config.reject(u"kind", u"this is not a kubeconfig, which is a map of kind Config and apiVersion v1"_s,
                      u"Check which file --kubeconfig or KUBECONFIG names."_s);
    mergeEntries(config, u"cluster"_s, merged.clusters);
    mergeEntries(config, u"user"_s, merged.users);
    mergeEntries(config, u"context"_s, merged.contexts);
    const QString current = config.text(u"current-context");
    if (merged.currentContext.isEmpty())
        merged.currentContext = current;
    merged.files.append(path);
    if (const auto& problem = config.problem())
        return *problem;
    return {};
}

} // namespace

Result<QByteArray> readConfigFile(const QString& path)
{
    const auto failure = [&](const QString& detail) {
        return Error{Error::Kind::Config, u"reading "_s + path, detail,
                     u"Check that this is the right file, and that you may read it."_s};
    };
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly))
        return failure(file.errorString());
    // In pieces, because a pipe has no size.
    QByteArray bytes;
    for (QByteArray piece; !(piece = file.read(1 << 16)).isEmpty();) {
        bytes += piece;
        if (bytes.size() > largestConfigFile)
            return failure(u"the file is larger than the limit of %1 MiB"_s.arg(largestConfigFile >> 20));
    }
    return bytes;
}

ConfigFields::ConfigFields(YamlNode node, QString file)
    : m_node(std::move(node))
    , m_file(std::move(file))
{
}

QString ConfigFields::text(QAnyStringView key) const
{
    return typed(m_node[key], YamlNode::Type::Text, key).text;
}

bool ConfigFields::flag(QAnyStringView key) const
{
    return typed(m_node[key], YamlNode::Type::Boolean, key).isTrue();
}

QByteArray ConfigFields::base64(QAnyStringView key) const
{
    const QByteArray encoded = text(key).remove(u'\r').remove(u'\n').toUtf8();
    const auto decoded = QByteArray::fromBase64Encoding(encoded, QByteArray::AbortOnBase64DecodingErrors);
    if (!decoded)
        reject(key, key.toString() + u" is not valid base64"_s, u"Copy the whole value again, without spaces."_s);
    return *decoded;
}

QString ConfigFields::path(QAnyStringView key) const
{
    const QString named = text(key);
    return named.isEmpty() ? named : QFileInfo(m_file).absoluteDir().absoluteFilePath(named);
}

QStringList ConfigFields::texts(QAnyStringView key) const
{
    QStringList texts;
    for (const YamlNode& item : typed(m_node[key], YamlNode::Type::List, key).children)
        texts.append(typed(item, YamlNode::Type::Text, key).text);
    return texts;
}

ConfigFields ConfigFields::map(QAnyStringView key) const
{
    return child(typed(m_node[key], YamlNode::Type::Map, key));
}

QList<ConfigFields> ConfigFields::maps(QAnyStringView key) const
{
    QList<ConfigFields> maps;
    for (const YamlNode& item : typed(m_node[key], YamlNode::Type::List, key).children)
        maps.append(child(typed(item, YamlNode::Type::Map, key)));
    return maps;
}

void ConfigFields::reject(QAnyStringView key, const QString& problem, const QString& hint) const
{
    if (*m_problem)
        return;
    const bool inFile = !m_file.isEmpty();
    *m_problem = Error{Error::Kind::Config, inFile ? u"reading "_s + m_file : QString(),
                       inFile ? u"line %1: %2"_s.arg(m_node[key].line).arg(problem) : problem,
                       hint.isEmpty() ? u"Correct that setting, or choose another context."_s : hint};
}

YamlNode ConfigFields::typed(const YamlNode& value, YamlNode::Type type, QAnyStringView key) const
{
    if (value.isNull() || value.type == type)
        return value;
    const QString subject = value.key.isEmpty() ? u"each item of "_s + key.toString() : key.toString();
    reject(key, subject + u" must be "_s + describeYamlType(type));
    return {.line = value.line};
}

ConfigFields ConfigFields::child(const YamlNode& node) const
{
    ConfigFields fields = *this;
    fields.m_node = node;
    return fields;
}

Result<MergedConfig> mergeConfigFiles(const QStringList& paths)
{
    MergedConfig merged;
    for (const QString& path : paths) {
        if (!QFileInfo::exists(path))
            continue;
        if (const Result<> read = mergeFile(path, merged); !read)
            return read.error();
    }
    return merged;
}

} // namespace tidewatch::kube
