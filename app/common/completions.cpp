#include "app/common/manual.h"
#include "core/base/text.h"
#include "core/kube/kubeconfig.h"

#include <QCommandLineParser>

namespace tidewatch {
namespace {

struct Candidates {
    QMap<QString, QString> descriptions; ///< by candidate
    bool files = false;
};

const QCommandLineOption* optionTakingValue(const QList<QCommandLineOption>& options, const QString& word)
{
    const QString name = word.mid(word.startsWith("--") ? 2 : 1);
    const auto found = std::ranges::find_if(options, [&](const QCommandLineOption& option) {
        return word.startsWith(u'-') && !option.valueName().isEmpty() && option.names().contains(name);
    });
    return found == options.end() ? nullptr : &*found;
}

/// The program, together with the command that the words name, if they name one.
Usage usageCalledBy(const Manual& manual, const QStringList& words)
{
    Usage usage = manual.program;
    for (qsizetype index = 0; index < words.size(); ++index) {
        if (optionTakingValue(usage.options, words[index])) {
            ++index;
        } else if (const auto command = std::ranges::find(manual.commands, words[index], &Usage::name);
                   command != manual.commands.end()) {
            usage.name = command->name;
            usage.syntax = command->syntax;
            usage.options += command->options;
            usage.choices.insert(command->choices);
            break;
        }
    }
    return usage;
}

// From the kubeconfig alone: a key press must not start a login or reach a cluster.
QStringList contextNames(const Usage& usage, const QStringList& words)
{
    QCommandLineParser typed;
    typed.addOptions(usage.options);
    typed.parse(QStringList{usage.name} + words);
    const Result<kube::ContextList> contexts = kube::listContexts({.kubeconfig = typed.value("kubeconfig")});
    return contexts ? contexts->names : QStringList();
}

Candidates valuesOf(const QCommandLineOption& option, const Usage& usage, const QStringList& words)
{
    const QString name = option.names().constLast();
    Candidates candidates{.files = option.valueName() == "FILE"_L1};
    for (const QString& value : name == "context"_L1 ? contextNames(usage, words) : usage.choices.value(name))
        candidates.descriptions.insert(value, {});
    return candidates;
}

Candidates candidatesAfter(const Manual& manual, const QStringList& words, const QString& begun)
{
    const Usage usage = usageCalledBy(manual, words);
    if (const QCommandLineOption* option = optionTakingValue(usage.options, words.value(words.size() - 1)))
        return valuesOf(*option, usage, words);

    Candidates candidates;
    if (begun.startsWith(u'-') || manual.commands.isEmpty()) {
        for (const QCommandLineOption& option : usage.options)
            candidates.descriptions.insert("--" + option.names().constLast(), option.description());
    } else if (usage.name == manual.program.name) {
        for (const Usage& command : manual.commands)
            candidates.descriptions.insert(command.name, command.summary);
    } else {
        candidates.files = usage.syntax.contains("FILE");
    }
    return candidates;
}

} // namespace

QString completionsOf(const Manual& manual, QStringList words)
{
    QString begun = words.isEmpty() ? QString() : words.takeLast();
    if (begun.startsWith(u'-') && begun.contains(u'=')) {
        words.append(begun.section(u'=', 0, 0));
        begun = begun.section(u'=', 1);
    }
    const Candidates candidates = candidatesAfter(manual, words, begun);
    QString lines;
    for (const auto [candidate, description] : candidates.descriptions.asKeyValueRange()) {
        if (candidate.startsWith(begun))
            lines += printable(candidate) + (description.isEmpty() ? QString() : u'\t' + description) + u'\n';
    }
    return lines + (candidates.files ? ":0\n" : ":4\n");
}

} // namespace tidewatch
