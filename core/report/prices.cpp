#include "core/report/prices.h"

#include <cmath>

namespace tidewatch {

Result<Prices> parsePrices(const QStringList& texts)
{
    Prices prices;
    for (const QString& text : texts) {
        const QString name = text.section(u'=', 0, 0).trimmed();
        bool isNumber = false;
        const double amount = text.section(u'=', 1).toDouble(&isNumber);
        if (name.isEmpty() || !isNumber || !std::isfinite(amount) || amount < 0) {
            return Error{
                Error::Kind::Input,
                {},
                u"A price is a StorageClass and what one GiB costs a month, such as gp3=0.08, not \"%1\"."_s.arg(text)};
        }
        prices.insert(name, amount);
    }
    return prices;
}

QStringList asTexts(const Prices& prices)
{
    QStringList texts;
    for (const auto& [name, amount] : prices.asKeyValueRange())
        texts.append(name + u'=' + QString::number(amount, 'g', 12));
    return texts;
}

} // namespace tidewatch
