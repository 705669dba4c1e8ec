#include "core/io/yaml.h"

#include "core/io/blocks.h"

#include <QHash>
#include <QJsonArray>
#include <QJsonObject>
#include <QRegularExpression>

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <sstream>

namespace tidewatch {
namespace {

// YAML 1.1, which is what kubectl reads.
YamlNode::Type plainScalarType(const QString& text)
{
    static const QRegularExpression boolean(
        u"^(y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON|n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$"_s);
    static const QRegularExpression number(uR"(^[-+]?(0x[0-9a-fA-F]{1,16}|(\.\d+|\d+(\.\d*)?)([eE][-+]?\d{1,2})?)$)"_s);
    if (boolean.match(text).hasMatch())
        return YamlNode::Type::Boolean;
    return number.match(text).hasMatch() ? YamlNode::Type::Number : YamlNode::Type::Text;
}

// yaml-cpp holds every token between two brackets in memory before it reports the first, out of the builder's reach.
qsizetype punctuationIn(const QString& text)
{
    qsizetype count = 0;
    for (const QChar mark : QStringView(u"[]{},:?&*!'\"#"))
        count += text.count(mark);
    return count;
}

/// Builds the tree from the parser's events, so that it can stop at a limit before the memory is spent.
class YamlBuilder : public YAML::EventHandler {
public:
    YamlBuilder(int deepest, qsizetype textSize)
        : m_deepest(deepest)
        , m_bytesLeft(std::min(greatestYamlExpansion * textSize, largestYaml - textSize))
    {
    }

    YamlNode root;

    void OnDocumentStart(const YAML::Mark&) override { }
    void OnDocumentEnd() override { }
    void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override
    {
        count(mark, 1);
        place({{.line = mark.line + 1}}, anchor);
    }
    void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  const std::string& value) override
    {
        count(mark, 1);
        const QString text = QString::fromStdString(value);
        const YamlNode::Type type = tag == "?" ? plainScalarType(text) : YamlNode::Type::Text;
        place({{.type = type, .line = mark.line + 1, .text = text}, 1, 0, qsizetype(value.size()) + 1}, anchor);
    }
    void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override
    {
        if (!m_anchors.contains(anchor))
            throw YAML::ParserException(mark, "an alias refers to a value that contains it");
        const Measured value = m_anchors.value(anchor);
        count(mark, value.size);
        if ((m_bytesLeft -= value.bytes) < 0)
            throw YAML::ParserException(mark,
                                        "its aliases make it more than " + std::to_string(greatestYamlExpansion)
                                            + " times as large, or larger than " + std::to_string(largestYaml >> 20)
                                            + " MiB");
        requireDepth(mark, value.depth);
        place(value, YAML::NullAnchor);
    }
    void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                         YAML::EmitterStyle::value) override
    {
        open(mark, YamlNode::Type::List, anchor);
    }
    void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                    YAML::EmitterStyle::value) override
    {
        open(mark, YamlNode::Type::Map, anchor);
    }
    void OnSequenceEnd() override { close(); }
    void OnMapEnd() override { close(); }

private:
    struct Measured {
        YamlNode node;
        qsizetype size = 1;
        int depth = 0;
        qsizetype bytes = 1;
    };
    struct Unfinished {
        Measured value;
        YAML::anchor_t anchor;
    };

    void count(const YAML::Mark& mark, qsizetype values)
    {
        m_values += values;
        if (m_values > mostYamlValues)
            throw YAML::ParserException(mark, "it holds more than " + std::to_string(mostYamlValues) + " values");
    }
    void requireDepth(const YAML::Mark& mark, int levels) const
    {
        if (m_open.size() + levels > m_deepest)
            throw YAML::ParserException(mark, "it is nested more than " + std::to_string(m_deepest) + " levels deep");
    }
    void open(const YAML::Mark& mark, YamlNode::Type type, YAML::anchor_t anchor)
    {
        count(mark, 1);
        requireDepth(mark, 1);
        m_open.append({{{.type = type, .line = mark.line + 1}, 1, 1}, anchor});
    }
    void close()
    {
        Unfinished last = m_open.takeLast();
        if (last.value.node.type == YamlNode::Type::Map)
            last.value.node.children = asMembers(last.value.node.children);
        place(last.value, last.anchor);
    }
    void place(const Measured& value, YAML::anchor_t anchor)
    {
        if (anchor != YAML::NullAnchor)
            m_anchors.insert(anchor, value);
        if (m_open.isEmpty()) {
            root = value.node;
            return;
        }
        Measured& parent = m_open.last().value;
        parent.node.children.append(value.node);
        parent.size += value.size;
        parent.bytes += value.bytes;
        parent.depth = std::max(parent.depth, value.depth + 1);
    }

    static QList<YamlNode> asMembers(const QList<YamlNode>& keysAndValues)
    {
        QMap<QString, YamlNode> members;
        for (qsizetype i = 0; i + 1 < keysAndValues.size(); i += 2) {
            YamlNode value = keysAndValues[i + 1];
            value.key = keysAndValues[i].text;
            if (value.key == u"<<")
                merge(members, value);
            else
                members.insert(value.key, value);
        }
        return members.values();
    }
    // As in kubectl, a merge overwrites the keys above it, and the first map of a list beats the others.
    static void merge(QMap<QString, YamlNode>& members, const YamlNode& source)
    {
        const QList<YamlNode> maps = source.type == YamlNode::Type::List ? source.children : QList{source};
        for (auto map = maps.rbegin(); map != maps.rend(); ++map) {
            if (map->type != YamlNode::Type::Map) {
                YAML::Mark mark;
                mark.line = source.line - 1;
                throw YAML::ParserException(mark, "<< needs a map or a list of maps");
            }
            for (const YamlNode& member : map->children)
                members.insert(member.key, member);
        }
    }

    int m_deepest;
    qsizetype m_bytesLeft; ///< for aliases to add
    QList<Unfinished> m_open;
    QHash<YAML::anchor_t, Measured> m_anchors;
    qsizetype m_values = 0;
};

} // namespace

bool YamlNode::isTrue() const
{
    return type == Type::Boolean && QStringList{u"y"_s, u"yes"_s, u"true"_s, u"on"_s}.contains(text.toLower());
}

YamlNode YamlNode::operator[](QAnyStringView name) const
{
    for (const YamlNode& child : children) {
        if (child.key == name)
            return child;
    }
    return {.line = line};
}

QJsonValue YamlNode::toJson() const
{
    QJsonArray items;
    QJsonObject members;
    switch (type) {
    case Type::Text: return text;
    case Type::Boolean: return isTrue();
    case Type::Number: return text.toDouble();
    case Type::List:
        for (const YamlNode& child : children)
            items.append(child.toJson());
        return items;
    case Type::Map:
        for (const YamlNode& child : children)
            members.insert(child.key, child.toJson());
        return members;
    case Type::Null: break;
    }
    return {};
}

Result<YamlNode> parseYaml(const QByteArray& bytes, int deepest)
{
    // As one block, which cannot fail.
    QString text = QString::fromUtf8(*io::asUtf8(io::blocksOf(bytes, bytes.size()))());
    text.replace(u"\r\n"_s, u"\n"_s).replace(u'\r', u'\n');
    // yaml-cpp overlooks a quote that is never closed if the text ends with a line break.
    while (!text.isEmpty() && text.back().isSpace())
        text.chop(1);
    if (punctuationIn(text) > mostYamlPunctuation)
        return Error{Error::Kind::Config,
                     {},
                     u"it holds more than %1 brackets, commas, colons and quotes"_s.arg(mostYamlPunctuation)};
    try {
        std::istringstream stream(text.toStdString());
        YamlBuilder builder(deepest, bytes.size());
        YAML::Parser(stream).HandleNextDocument(builder);
        return builder.root;
    } catch (const YAML::Exception& problem) {
        // What follows a colon is a piece of the text.
        QString what = QString::fromStdString(problem.msg).section(u':', 0, 0);
        if (text.contains(u"\n\t") || text.contains(QChar::Nbsp))
            what += u"; the file has tabs or no-break spaces, and YAML needs plain spaces"_s;
        return Error{Error::Kind::Config, {}, u"line %1: %2"_s.arg(problem.mark.line + 1).arg(what)};
    }
}

} // namespace tidewatch
