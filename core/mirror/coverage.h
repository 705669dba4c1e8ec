#pragma once

#include "core/base/time.h"
#include "core/mirror/resource.h"

namespace tidewatch {

/// How much is known of one resource, in one namespace or in all.
struct Coverage {
    enum class State {
        Missing, ///< never read: outside the scope, not yet loaded, or only partly in a dump
        Live,
        Stale,
        Forbidden,
        NotServed, ///< the server has no such resource, so none can exist
        NotInDump, ///< either none exists, or none was asked for
    };
    struct Outage {
        Time from;
        std::optional<Time> until;
    };

    State state = State::Missing;
    QString message;
    bool polled = false; ///< listed again and again, because watching is forbidden
    std::optional<Time> watchedSince;
    QList<Outage> outages; ///< the latest spans in which changes went unseen

    bool isKnown() const { return state == State::Live || state == State::NotServed; }
};

/// Something that could not be read. No verdict that argues from absence, and no action, may rest on it.
struct Gap {
    const Resource* resource;
    QString ns; ///< empty for all namespaces and for a cluster-scoped kind
    Coverage::State state;
    QString message;
    QString object; ///< set where the list was read, and only the object of this name falls short

    /// `forbidden`, `stale` or `missing`
    QString reason() const;
    /// "pods in shop may not be listed"
    QString describe() const;
    /// For a noted resource: sentences on what is lost, and on the right to add.
    QString note() const;
};

/// The note of each resource once, and a single one for all that were never read.
QStringList notesOn(const QList<Gap>& gaps);

} // namespace tidewatch
