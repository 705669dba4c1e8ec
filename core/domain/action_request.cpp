#include "core/domain/action_request.h"

#include "core/base/text.h"
#include "core/mirror/resource.h"

#include <algorithm>

namespace tidewatch {
namespace {

QString kindInCommand(const ObjectRef& object)
{
    const auto found = std::ranges::find(builtInResources(), object.kind, &Resource::apiKind);
    // "po" and "no" would only be harder to read.
    const bool shortens = found != builtInResources().end() && !found->shortName.isEmpty() && object.kind.size() > 4;
    return shortens ? found->shortName : object.kind.toLower();
}

} // namespace

ActionRequest Offer::consented() const
{
    ActionRequest whole = request;
    for (const Consent given : consents)
        whole.*given = true;
    return whole;
}

const QList<ActionOption>& actionOptions()
{
    static const QList<ActionOption> options{
        {&ActionRequest::releaseVolume, "release-volume", "releaseVolume",
         "Also destroy the data on the volume, or let the operator destroy what the plan lists.",
         "Destroy the data for good"},
        {&ActionRequest::acceptRisk, "accept-risk", "acceptRisk",
         "Go ahead where nothing proves that it is safe. It never overrides a hold.",
         "I have read the risk, and accept it"},
        {&ActionRequest::snapshotFirst, "snapshot-first", "snapshotFirst",
         "Take a snapshot, and delete the PVC only once it is ready.",
         "Take a snapshot first, and go on only when it is ready"},
        {&ActionRequest::size,
         "size",
         "size",
         "The new size, for set-size.",
         "New size",
         "QUANTITY",
         "a quantity such as 200Gi or 1.5T",
         {Action::SetSize}},
        {&ActionRequest::helperImage,
         "helper-image",
         "helperImage",
         "The image of the pod that mount-once runs.",
         {},
         "IMAGE"},
        {&ActionRequest::timeout,
         "timeout",
         "timeout",
         "How long to wait for each step's result (default 5m).",
         "Time for each member",
         "DURATION",
         "a duration such as 90s, 5m, 1h or 0",
         {Action::RestartPod, Action::RollingRestart}},
    };
    return options;
}

const ActionOption& optionOf(bool ActionRequest::*member)
{
    return *std::ranges::find(actionOptions(), decltype(ActionOption::member)(member), &ActionOption::member);
}

QJsonValue ActionOption::valueIn(const ActionRequest& request) const
{
    struct {
        QJsonValue operator()(bool on) const { return on; }
        QJsonValue operator()(const std::optional<Quantity>& size) const
        {
            return size ? size->toString() : QJsonValue();
        }
        QJsonValue operator()(const QString& text) const { return text; }
        QJsonValue operator()(Duration duration) const { return formatDuration(duration); }
    } const write{};
    return std::visit([&](auto field) { return write(request.*field); }, member);
}

bool ActionOption::set(ActionRequest& request, const QJsonValue& value) const
{
    const QString text = value.toString();
    const auto read = [&]<typename T>(T ActionRequest::*field) {
        std::optional<T> parsed;
        if constexpr (std::is_same_v<T, Duration>)
            parsed = parseDuration(text);
        else if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, QString>)
            parsed = value.toVariant().value<T>();
        else if (const T size = Quantity::parse(text))
            parsed = size;
        request.*field = parsed.value_or(request.*field);
        return parsed.has_value();
    };
    return std::visit(read, member);
}

QStringList optionFlags(const ActionRequest& request)
{
    QStringList flags;
    for (const ActionOption& option : actionOptions()) {
        const QJsonValue value = option.valueIn(request);
        if (value.isNull() && option.chosenFor.contains(request.action))
            flags << "--" + option.flag << option.flag.toUpper();
        else if (value != option.valueIn({}))
            flags
                += value.isBool() ? QStringList{"--" + option.flag} : QStringList{"--" + option.flag, value.toString()};
    }
    return flags;
}

QString fixCommand(const ActionRequest& request, const QStringList& connection)
{
    const QList<ObjectRef> targets = QList{request.target} + request.others;
    QStringList words{"kubectl", "tidewatch", "fix"};
    for (const ObjectRef& target : targets)
        words.append(kindInCommand(target) + u'/' + target.name);
    // A volume has no namespace, and the context's would hide one that was claimed from another.
    words += request.target.ns.isEmpty() ? QStringList{"-A"} : QStringList{"-n", request.target.ns};
    words += QStringList{"--action", toString(request.action)} + optionFlags(request) + connection;
    if (std::ranges::none_of(targets, &QString::isEmpty, &ObjectRef::uid)) {
        for (const ObjectRef& target : targets)
            words << "--uid" << target.uid;
    }
    std::ranges::transform(words, words.begin(), shellQuoted);
    return words.join(u' ');
}

} // namespace tidewatch
