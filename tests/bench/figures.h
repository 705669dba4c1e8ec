#pragma once

#include <QList>
#include <QString>

#include <chrono>

namespace tidewatch::bench {

using Seconds = std::chrono::duration<double>;

struct Cost {
    Seconds time{};
    Seconds cpu{};
    double mebibytes = 0;
};

/// Of each figure by itself.
Cost median(const QList<Cost>& runs);

QString show(Seconds span);
QString show(const Cost& cost);
QString showMemory(double mebibytes);
QString showShare(double share);

/// The results, as the rows of a Markdown table on standard output.
void printHeading();
void printFigure(const QString& work, const QString& measured);
void printTarget(const QString& work, const QString& measured, const QString& target, bool met);
/// Ends the benchmark: a wrong answer has no speed.
void require(bool holds, const QString& expectation);

} // namespace tidewatch::bench
