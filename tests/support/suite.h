#pragma once

#include "core/base/literals.h"

#include <QTest>

#include <memory>

namespace tidewatch::testing {

using TestFactory = std::unique_ptr<QObject> (*)();

/// Makes the test class of `foo_test.cpp` runnable as `test-<folder> foo [Qt Test arguments]`.
bool registerTest(const char* sourceFile, TestFactory factory);

/// A suite that needs more than a QCoreApplication registers how to make its application object.
using ApplicationFactory = std::unique_ptr<QCoreApplication> (*)(int& argc, char** argv);
bool registerApplication(ApplicationFactory factory);

} // namespace tidewatch::testing

#define TIDEWATCH_TEST(Class)                                                                                          \
    [[maybe_unused]] static const bool registered##Class                                                               \
        = ::tidewatch::testing::registerTest(__FILE__, [] { return std::unique_ptr<QObject>(new (Class)); });
