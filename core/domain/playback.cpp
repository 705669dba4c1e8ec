#include "core/domain/playback.h"

#include "core/base/text.h"

#include <QDir>

namespace tidewatch {

QString Playback::title() const
{
    switch (source) {
    case Source::Recording: return u"Recording"_s;
    case Source::Demo: return u"Demo recording"_s;
    case Source::Dump: break;
    }
    return u"Dump"_s;
}

QString Playback::fileNames() const
{
    QStringList names;
    for (const QString& path : paths)
        names.append(path == u"-" ? u"standard input"_s : QDir(QDir::cleanPath(path)).dirName());
    return listed(names, 3);
}

QString Playback::describe() const
{
    if (source == Source::Dump) {
        const QString shown = onlyManifests
            ? u"%1 holds manifests, with no status or uid: they say what is wanted, not what runs. Dump the cluster with kubectl get."_s
                  .arg(fileNames())
            : u"From the dump %1, with ages as of %2."_s.arg(fileNames(), formatTime(position));
        return (QStringList{shown} + notes).join(u' ');
    }
    if (source == Source::Demo)
        return u"From a demo recording of a real API server with stand-in operators. No real database is shown."_s;
    const QString shown = u"From the recording %1, as of %2."_s.arg(fileNames(), formatTime(position));
    return cutOff ? shown + u" It was cut off at %1, and is shown up to the cut."_s.arg(formatTime(end)) : shown;
}

QString whyFilesTakeNoActions()
{
    return u"Actions are off: this was read from a file."_s;
}

} // namespace tidewatch
