#include "core/sources/notes.h"

#include "core/base/text.h"

namespace tidewatch {
namespace {

std::optional<QString> whyUnanswered(const Question& question, const Snapshot& snapshot)
{
    const KeptAnswerPtr answer = keptAnswer(snapshot, question.key);
    if (!answer)
        return u"there was no time left to ask"_s;
    const AnswerStatus& status = answer->status;
    if (!status.error || (question.mayBeAbsent && status.failedWith(Error::Kind::NotFound)))
        return std::nullopt;
    if (status.state == Coverage::State::Forbidden && question.key.source->right)
        return u"you lack the right to %1"_s.arg(QLatin1StringView(question.key.source->right));
    const QString& detail = status.error->detail;
    return detail.endsWith(u'.') ? detail.chopped(1) : detail;
}

} // namespace

QStringList notesOn(const QList<Question>& questions, const Snapshot& snapshot)
{
    QMap<std::pair<QString, QString>, QStringList> subjects;
    for (const Question& question : questions) {
        const char* title = question.key.source->title;
        if (const std::optional<QString> why = title ? whyUnanswered(question, snapshot) : std::nullopt)
            subjects[{QLatin1StringView(title), *why}].append(question.about.path());
    }
    QStringList notes;
    for (auto [cause, names] : subjects.asKeyValueRange()) {
        names.removeDuplicates();
        names.sort();
        notes.append(u"%1 of %2 was not read: %3."_s.arg(cause.first, listed(names, 3), cause.second));
    }
    return notes;
}

} // namespace tidewatch
