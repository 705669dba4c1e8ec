#pragma once

#include "core/base/result.h"

#include <QJsonValue>
#include <QList>

namespace tidewatch {

/// A YAML value as kubectl reads it: aliases and `<<` are expanded, and the last of two equal keys wins.
struct YamlNode {
    enum class Type { Null, Text, Boolean, Number, List, Map };

    Type type = Type::Null;
    int line = 0;
    QString key; ///< under which its parent map holds it
    QString text;
    QList<YamlNode> children;

    bool isNull() const { return type == Type::Null; }
    bool isTrue() const;
    /// A null node if there is no such member.
    YamlNode operator[](QAnyStringView name) const;
    QJsonValue toJson() const;
};

constexpr int deepestYaml = 64;
constexpr qsizetype mostYamlValues = 250'000; ///< with aliases expanded
/// With aliases expanded, a document may be this many times as large as its text, and no larger than `largestYaml`.
constexpr qsizetype greatestYamlExpansion = 50;
constexpr qsizetype largestYaml = qsizetype(32) << 20;
constexpr qsizetype mostYamlPunctuation = 500'000;

/// The first document. An error gives the line where there is one, and quotes nothing from the text.
Result<YamlNode> parseYaml(const QByteArray& bytes, int deepest = deepestYaml);

} // namespace tidewatch
