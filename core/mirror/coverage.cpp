#include "core/mirror/coverage.h"

#include "core/base/text.h"

#include <QSet>

namespace tidewatch {

QString Gap::reason() const
{
    switch (state) {
    case Coverage::State::Forbidden: return u"forbidden"_s;
    case Coverage::State::Stale: return u"stale"_s;
    default: return u"missing"_s;
    }
}

QString Gap::describe() const
{
    if (!object.isEmpty())
        return u"%1 %2 is nested too deeply to be read whole"_s.arg(resource->apiKind,
                                                                    ns.isEmpty() ? object : ns + u'/' + object);
    const bool clones = resource->kind == Kind::ForeignClone;
    if ((clones || resource->kind == Kind::Custom) && !message.isEmpty())
        return message;
    const QString subject = clones ? u"the PVCs of other namespaces"_s
                                   : resource->qualifiedName() + (ns.isEmpty() ? QString() : " in " + ns);
    switch (state) {
    case Coverage::State::Forbidden: return subject + " may not be listed";
    case Coverage::State::Stale: return subject + " may be out of date";
    case Coverage::State::NotInDump: return subject + " are not in the dump";
    default: return subject + " have not been read";
    }
}

QString Gap::note() const
{
    const QString sentence = u"%1, so %2."_s.arg(describe(), resource->lostWithout);
    if (state != Coverage::State::Forbidden)
        return (sentence + u' ' + capitalized(message)).trimmed();
    return sentence
        + u" Add the right to list and watch %1, which the ClusterRole tidewatch-read now has."_s.arg(
            resource->qualifiedName());
}

QStringList notesOn(const QList<Gap>& gaps)
{
    QStringList notes;
    QStringList unheld;
    QStringList lost;
    QStringList polled;
    QSet<const Resource*> told;
    for (const Gap& gap : gaps) {
        if (told.contains(gap.resource))
            continue;
        told.insert(gap.resource);
        if (gap.state == Coverage::State::Live) {
            polled.append(gap.resource->plural);
        } else if (gap.state == Coverage::State::Forbidden || gap.state == Coverage::State::Stale
                   || !gap.message.isEmpty()) {
            notes.append(gap.note());
        } else {
            unheld.append(gap.resource->qualifiedName());
            lost.append(gap.resource->lostWithout);
        }
    }
    // Any dump, and any older recording, lacks several.
    unheld.removeDuplicates();
    lost.removeDuplicates();
    if (!unheld.isEmpty())
        notes.append(u"Not read: %1. So %2."_s.arg(unheld.join(u", "), lost.join(u"; ")));
    polled.removeDuplicates();
    if (!polled.isEmpty())
        notes.append(u"The server or a gateway refuses to watch %1. They are listed again and again instead, so their "
                     "changes can show half a minute late."_s.arg(listed(polled, 5)));
    return notes;
}

} // namespace tidewatch
