#include "tests/bench/figures.h"

#include "tests/sandbox/waiting.h"

#include <QStringList>

#include <algorithm>
#include <cstdio>

namespace tidewatch::bench {
namespace {

void printRow(const QStringList& cells)
{
    std::printf("| %s |\n", qUtf8Printable(cells.join(" | ")));
    std::fflush(stdout);
}

template <typename Figure>
Figure middle(const QList<Cost>& runs, Figure Cost::*figure)
{
    QList<Figure> figures;
    for (const Cost& run : runs)
        figures.append(run.*figure);
    std::ranges::sort(figures);
    return figures.at(figures.size() / 2);
}

} // namespace

Cost median(const QList<Cost>& runs)
{
    return {middle(runs, &Cost::time), middle(runs, &Cost::cpu), middle(runs, &Cost::mebibytes)};
}

QString show(Seconds span)
{
    const double seconds = span.count();
    if (seconds >= 0.1)
        return QString::number(seconds, 'f', 2) + " s";
    return QString::number(seconds * 1000, 'f', seconds < 0.01 ? 2 : 0) + " ms";
}

QString show(const Cost& cost)
{
    return QString("%1, %2 of CPU, %3").arg(show(cost.time), show(cost.cpu), showMemory(cost.mebibytes));
}

QString showMemory(double mebibytes)
{
    return QString::number(mebibytes, 'f', 0) + " MiB";
}

QString showShare(double share)
{
    return QString::number(share * 100, 'f', 1) + '%';
}

void printHeading()
{
    printRow({"Work", "Measured", "Target"});
    printRow({"---", "---", "---"});
}

void printFigure(const QString& work, const QString& measured)
{
    printRow({work, measured, {}});
}

void printTarget(const QString& work, const QString& measured, const QString& target, bool met)
{
    printRow({work, measured, target + (met ? ": met" : ": **missed**")});
}

void require(bool holds, const QString& expectation)
{
    if (!holds)
        throw sandbox::Failure("Expected " + expectation + '.');
}

} // namespace tidewatch::bench
