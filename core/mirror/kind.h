#pragma once

#include "core/base/literals.h"

#include <QJsonValue>
#include <QList>

#include <memory>
#include <string_view>

namespace tidewatch {

class JsonView;
struct Object;

/// What the rules ask operators about.
enum class Topic { Health, Services, Claims, Sizes };

/// What a record type says of itself, in its `describe()`.
struct KindInfo {
    /// The text that a recording keeps, as paths between spaces. A list counts as each of its items, and `*` is any
    /// member. Numbers, switches, times, conditions and most metadata are always kept.
    QString recorded;
    /// What a recording may say of a member that it otherwise withholds whole, such as `args` or `config`. `mask`
    /// changes whenever the value does. Null withholds it.
    QJsonValue (*excerpt)(std::string_view member, const JsonView& value, const QString& mask) = nullptr;
    /// For an operator's kind: the answers of that operator that rest on it.
    QList<Topic> topics;

    bool isDatabase = false;        ///< these load first
    bool hasHistory = true;         ///< its changes are kept
    bool hasRestlessStatus = false; ///< leader counts, heartbeats or readiness move it all day, which is no churn
    bool concernsAll = false;       ///< a change can matter in any namespace
    bool isNumerous = false;        ///< cluster-scoped, and as many as the estate has claims
    bool keepsJson = false;         ///< a record always holds the whole object
    bool keepsLastApplied = false;  ///< else the annotations that hold a second copy of the object are dropped

    std::shared_ptr<Object> (*decode)(const JsonView&) = nullptr; ///< filled in from the record type
};

/// For KindInfo::recorded: each of the `paths` under each of the `parents`.
QString under(const QString& parents, const QString& paths);

/// One record type, such as `Pod::kind`. Several API resources may decode into the same one.
class Kind {
public:
    constexpr Kind() = default;
    /// `Record` has the static functions `describe()` and `decode()`.
    template <typename Record>
    static constexpr Kind of()
    {
        Kind kind;
        kind.m_info = &infoOf<Record>;
        return kind;
    }

    const KindInfo* operator->() const { return &m_info(); }
    friend bool operator==(Kind, Kind) = default;
    friend auto operator<=>(Kind a, Kind b) { return quintptr(a.m_info) <=> quintptr(b.m_info); }

    // The most common ones, so that naming them takes no include.
    static const Kind Namespace, Node, Pod, Service, Claim, Event, Volume, StorageClass, VolumeAttachment,
        VolumeSnapshot, VolumeSnapshotClass, StatefulSet, Workload;
    /// Not followed, but surveyed.
    static const Kind Custom, ForeignClone;
    /// Watched at the user's request, for its changes alone.
    static const Kind Other;

private:
    template <typename Record>
    static const KindInfo& infoOf()
    {
        static const KindInfo info = [] {
            KindInfo described = Record::describe();
            described.decode = &Record::decode;
            return described;
        }();
        return info;
    }

    const KindInfo& (*m_info)() = nullptr;
};

} // namespace tidewatch
