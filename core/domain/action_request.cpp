#include "core/domain/action_request.h"

#include "core/base/text.h"

namespace tidewatch {
namespace {

QString commandTarget(const ObjectRef& object)
{
    return shortKindNames().value(object.kind, object.kind.toLower()) + u'/' + object.name;
}

QString commandLine(const QList<ObjectRef>& targets, Action action, const QStringList& flags)
{
    QStringList words{"kubectl", "tidewatch", "fix"};
    for (const ObjectRef& target : targets)
        words.append(commandTarget(target));
    // A volume has no namespace, and the context's would hide one that was claimed from another.
    words += targets.first().ns.isEmpty() ? QStringList{"-A"} : QStringList{"-n", targets.first().ns};
    words += QStringList{"--action", toString(action)} + flags;
    if (std::ranges::none_of(targets, &QString::isEmpty, &ObjectRef::uid)) {
        for (const ObjectRef& target : targets)
            words << "--uid" << target.uid;
    }
    std::ranges::transform(words, words.begin(), shellQuoted);
    return words.join(u' ');
}

} // namespace

const QMap<QString, QString>& shortKindNames()
{
    static const QMap<QString, QString> names{
        {"Service", "svc"}, {"PersistentVolumeClaim", "pvc"}, {"PersistentVolume", "pv"}, {"Pod", "pod"}};
    return names;
}

QString fixCommand(const ActionRequest& request, const QStringList& connection)
{
    QStringList flags;
    if (request.releaseVolume)
        flags << "--release-volume";
    if (request.acceptRisk)
        flags << "--accept-risk";
    if (request.snapshotFirst)
        flags << "--snapshot-first";
    if (request.size)
        flags << "--size" << request.size->toString();
    if (!request.helperImage.isEmpty())
        flags << "--helper-image" << request.helperImage;
    if (request.timeout != ActionRequest().timeout)
        flags << "--timeout" << formatDuration(request.timeout);
    return commandLine(QList{request.target} + request.others, request.action, flags + connection);
}

QString fixCommand(const ObjectRef& target, const Offer& offer, const QStringList& connection)
{
    return commandLine({target}, offer.action, offer.flags + connection);
}

} // namespace tidewatch
