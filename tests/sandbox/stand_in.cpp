#include "tests/sandbox/stand_in.h"

namespace tidewatch::sandbox {

void Pass::attempt(const std::function<void()>& work)
{
    try {
        work();
    } catch (const Failure& failure) {
        failures.append(QString::fromUtf8(failure.what()));
        wantsResync = true;
    }
}

QMap<QString, Casting>& castings()
{
    static QMap<QString, Casting> all;
    return all;
}

QString timestamp()
{
    return QDateTime::currentDateTimeUtc().toString(Qt::ISODate);
}

} // namespace tidewatch::sandbox
