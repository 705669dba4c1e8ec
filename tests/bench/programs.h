#pragma once

#include "tests/bench/figures.h"

#include <QProcess>

namespace tidewatch::bench {

/// The path of one of the product's programs.
QString built(const QString& name);
/// A folder for generated files, which is also the HOME of every program that is measured.
QString scratchFile(const QString& name);
void writeFile(const QString& path, const QByteArray& content);

/// Runs a command to its end. A failure throws.
Cost costOf(const QStringList& command, const QString& outputFile = QProcess::nullDevice());
/// The median of each command. They take turns, so that a slow minute hits them all.
QList<Cost> medianCosts(const QList<QStringList>& commands, int runs);

/// A program that runs until this is destroyed.
class Running {
public:
    enum class Output { Pipe, Terminal };

    explicit Running(const QStringList& command, Output output = Output::Pipe);
    ~Running();

    /// The time from the start until it has printed `text`.
    Seconds untilItPrints(const QByteArray& text);
    /// What it prints on the line that starts with `word`.
    QByteArray lineAfter(const QByteArray& word);
    void letRun(Seconds span);
    /// Of one core, while it is left alone for `span`.
    double cpuShareOver(Seconds span);
    /// Of the thread of this name, or of all.
    Seconds cpu(const QByteArray& thread = {}) const;
    double peakMebibytes() const;

private:
    void readOutput();

    QProcess m_process;
    int m_terminal = -1;
    std::chrono::steady_clock::time_point m_started;
    QByteArray m_printed;
};

} // namespace tidewatch::bench
