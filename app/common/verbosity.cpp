#include "app/common/session_flags.h"

#include <QLoggingCategory>
#include <QRegularExpression>

namespace tidewatch {

QStringList takingVerbosity(const QStringList& arguments)
{
    static const QRegularExpression flag(uR"(\A(?:--?v|--verbose)(?:=?(\d+))?\z)"_s);
    static const QRegularExpression number(uR"(\A\d+\z)"_s);
    QStringList others;
    for (qsizetype index = 0; index < arguments.size(); ++index) {
        if (arguments[index] == "--"_L1)
            return others + arguments.sliced(index);
        const QRegularExpressionMatch match = flag.match(arguments[index]);
        if (!match.hasMatch()) {
            others.append(arguments[index]);
            continue;
        }
        const bool levelFollows = !match.hasCaptured(1) && number.match(arguments.value(index + 1)).hasMatch();
        if ((levelFollows ? arguments[++index] : match.captured(1)) != "0"_L1) {
            qSetMessagePattern(u"%{time hh:mm:ss.zzz} %{category}: %{message}"_s);
            QLoggingCategory::setFilterRules(u"tidewatch.*=true"_s);
        }
    }
    return others;
}

} // namespace tidewatch
