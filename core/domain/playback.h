#pragma once

#include "core/base/time.h"

#include <QStringList>

#include <variant>

namespace tidewatch {

/// Made by `./dev record-demo`, and built into the window.
inline constexpr QLatin1StringView demoRecording(":/demo/demo.tidewatch");
inline constexpr QLatin1StringView demoAuditLog(":/demo/demo-audit.log.gz");

/// What to read in place of a cluster.
struct FileOptions {
    QStringList paths; ///< one recording, or any number of dumps, folders and archives; "-" is standard input
    /// The moment to show, or its distance from a recording's start. The default is the end.
    std::variant<std::monostate, Time, Duration> at;
    /// The user's word that the dumps were asked for every kind, so that one they lack has no objects.
    bool wholeDump = false;
};

/// Where a session that reads files stands.
struct Playback {
    enum class Source { Dump, Recording, Demo };

    Source source = Source::Dump;
    QStringList paths;
    Time start; ///< all three are on the server's clock, and the same for a dump
    Time end;
    Time position;
    int speed = 0; ///< zero while paused
    bool cutOff = false;
    bool onlyManifests = false;
    QStringList notes; ///< sentences on what was skipped

    /// "Recording", "Demo recording" or "Dump"
    QString title() const;
    /// The files, without their folders.
    QString fileNames() const;
    /// Sentences that say what is shown, and as of when.
    QString describe() const;
};

/// Why nothing that was read from a file can be fixed.
QString whyFilesTakeNoActions();

} // namespace tidewatch
