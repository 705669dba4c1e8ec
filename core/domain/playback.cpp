#include "core/domain/playback.h"

#include "core/base/text.h"

#include <QFileInfo>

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
        names.append(path == u"-" ? u"standard input"_s : QFileInfo(path).fileName());
    return listed(names, 3);
}

QString Playback::describe() const
{
    if (source == Source::Dump)
        return u"From the dump %1, with ages as of %2."_s.arg(fileNames(), formatTime(position));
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
