#include "core/actions/journal_format.h"

#include "core/base/names.h"

#include <QJsonArray>
#include <QUrl>

namespace tidewatch {
namespace {

constexpr Named<JournalStep::State> journalStepNames[] = {
    {JournalStep::State::Planned, "planned"},   {JournalStep::State::Intended, "intended"},
    {JournalStep::State::Written, "written"},   {JournalStep::State::Rejected, "rejected"},
    {JournalStep::State::Observed, "observed"}, {JournalStep::State::Skipped, "skipped"},
};

constexpr Named<Outcome::Kind> outcomeNames[] = {
    {Outcome::Kind::Done, "done"},
    {Outcome::Kind::AlreadyDone, "already-done"},
    {Outcome::Kind::Refused, "refused"},
    {Outcome::Kind::Failed, "failed"},
    {Outcome::Kind::Unverified, "unverified"},
    {Outcome::Kind::Stopped, "stopped"},
};

} // namespace

QString toString(JournalStep::State state)
{
    return nameIn(journalStepNames, state);
}

QString toString(Outcome::Kind kind)
{
    return nameIn(outcomeNames, kind);
}

namespace journal_format {

std::optional<JournalStep::State> parseStepState(QStringView name)
{
    return valueIn(journalStepNames, name);
}

std::optional<Outcome::Kind> parseOutcome(QStringView name)
{
    return valueIn(outcomeNames, name);
}

QJsonObject toJson(const ObjectRef& object)
{
    return {{"group", object.group},
            {"kind", object.kind},
            {"namespace", object.ns},
            {"name", object.name},
            {"uid", object.uid}};
}

ObjectRef objectFrom(const QJsonObject& json)
{
    return {json["kind"].toString(), json["namespace"].toString(), json["name"].toString(), json["uid"].toString(),
            json["group"].toString()};
}

QJsonObject toJson(const ActionRequest& request)
{
    QJsonArray others;
    for (const ObjectRef& other : request.others)
        others.append(toJson(other));
    QJsonObject json{{"action", toString(request.action)}, {"target", toJson(request.target)}, {"others", others}};
    for (const ActionOption& option : actionOptions())
        json[option.key] = option.valueIn(request);
    return json;
}

std::optional<ActionRequest> requestFrom(const QJsonObject& json)
{
    const std::optional<Action> action = parseAction(json["action"].toString());
    if (!action)
        return std::nullopt;
    ActionRequest request{.action = *action, .target = objectFrom(json["target"].toObject())};
    for (const ActionOption& option : actionOptions())
        option.set(request, json[option.key]);
    const QJsonArray others = json["others"].toArray();
    for (const auto& other : others)
        request.others.append(objectFrom(other.toObject()));
    return request;
}

QString keyPath(const QString& journal)
{
    return journal + ".key";
}

QString runLockPath(const QString& journal, const QString& runId)
{
    return journal + u'.' + QString::fromLatin1(QUrl::toPercentEncoding(runId)) + ".lock";
}

} // namespace journal_format
} // namespace tidewatch
