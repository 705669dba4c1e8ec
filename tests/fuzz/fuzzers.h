#pragma once

#include <QByteArray>

#include <cstdlib>

/// Each gives any bytes to one reader, and aborts if that breaks a promise. NAME_seeds holds inputs to start from.
namespace tidewatch::fuzz {

void audit(const QByteArray& bytes);
void diff(const QByteArray& bytes);
void dump(const QByteArray& bytes);
void kubeconfig(const QByteArray& bytes);
void values(const QByteArray& bytes);
void watch(const QByteArray& bytes);

inline void require(bool condition)
{
    if (!condition)
        std::abort();
}

} // namespace tidewatch::fuzz
