#pragma once

#include "core/base/result.h"

#include <QMap>
#include <QStringList>

namespace tidewatch {

/// For one GiB and month, by storage class.
using Prices = QMap<QString, double>;
/// Each reads `CLASS=AMOUNT`.
Result<Prices> parsePrices(const QStringList& texts);
QStringList asTexts(const Prices& prices);

} // namespace tidewatch
