#pragma once

#include <QString>

// What differs between Linux systems. The rest of the product needs only Qt and POSIX.
namespace tidewatch {

/// The file of the certificate authorities that this machine trusts; empty if none is found.
QString systemAuthorities();

/// Large buffers, such as the pages of a list, then leave no holes in the heap for the rest of the day.
void keepLargeBuffersApart();
void returnFreedMemory();

} // namespace tidewatch
