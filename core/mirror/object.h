#pragma once

#include "core/base/json.h"
#include "core/base/object_ref.h"
#include "core/base/packed_bytes.h"
#include "core/mirror/resource.h"

namespace tidewatch {

struct OwnerRef {
    QString group;
    QString kind;
    QString name;
    QString uid;
    bool controller = false;

    friend bool operator==(const OwnerRef&, const OwnerRef&) = default;
};

struct Condition {
    QString type;
    bool isTrue = false;
    QString reason;
    QString message;
    std::optional<Time> since;
};
const Condition* findCondition(const QList<Condition>& conditions, const QString& type);

/// The `managedFields` entry that owns a field.
struct FieldOwner {
    QString manager;
    std::optional<Time> time;
};

/// What a snapshot can look objects up by, within one namespace or among the cluster-scoped kinds.
enum class Index {
    OwnerUid,
    InstanceLabel,  ///< the value of `app.kubernetes.io/instance`
    ClaimName,      ///< pods that declare the claim
    CloneSource,    ///< unbound claims, by the namespace of the claim that they copy
    ClaimNamespace, ///< volumes by their `claimRef`
    VolumeName,     ///< attachments
    SubjectUid,     ///< events
    Name,           ///< custom objects, whose names repeat between kinds
    Disk,           ///< volumes, by the address of their storage
    DiskParent,     ///< volumes, by the addresses of what contains their storage
};
using IndexKey = std::pair<Index, QString>;

/// What every record has. Records are immutable once they are in a snapshot.
struct Object {
    virtual ~Object() = default;

    const Resource* resource = nullptr;
    QString ns;
    QString name;
    QString uid;
    QString resourceVersion;
    qint64 generation = 0;
    bool cutShort = false; ///< part of it was nested too deeply to be read, which makes it a gap
    Time created;
    std::optional<Time> deleting; ///< `deletionTimestamp`
    StringMap labels;
    StringMap annotations;
    QStringList finalizers;
    QList<OwnerRef> owners;
    /// The whole object: always for a Service, and for other kinds from their first change on.
    PackedBytes json;

    ObjectRef ref() const { return {resource->apiKind, ns, name, uid, resource->group}; }
    const OwnerRef* controller() const;
    QString instanceLabel() const { return labels.value(u"app.kubernetes.io/instance"_s); }

    virtual QList<IndexKey> indexKeys() const;
    /// The namespace whose rules speak of this object. A volume's is its claim's.
    virtual QString homeNamespace() const { return ns; }
};
using ObjectPtr = std::shared_ptr<const Object>;

enum class KeepJson { IfNeeded, Always };
ObjectPtr decodeObject(const Resource& resource, const JsonView& json, KeepJson keep = KeepJson::IfNeeded);
/// Whether kubectl or an operator keeps a copy of what it wrote under this key.
bool isLastApplied(QStringView annotation);

// For decoders.
QList<Condition> decodeConditions(const JsonView& conditions);
/// The newest entry that owns the field at `path`, or a list or map that holds it whole.
std::optional<FieldOwner> findFieldOwner(const JsonView& object, const std::vector<std::string_view>& path);
/// The last write by a manager of any part of its spec, other than `except`. Removing a field leaves no such trace.
std::optional<Time> lastSpecWrite(const JsonView& object, std::string_view except = {});

} // namespace tidewatch
