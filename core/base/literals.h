#pragma once

#include <QString>

#include <chrono>

namespace tidewatch {
using namespace Qt::StringLiterals;
using namespace std::chrono_literals;
} // namespace tidewatch
