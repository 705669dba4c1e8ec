#pragma once

#include "core/base/object_ref.h"
#include "core/kube/request.h"

#include <QJsonArray>
#include <QJsonObject>

namespace tidewatch::kube {

/// The operations of a JSON Patch.
class Patch {
public:
    Patch& test(const QString& pointer, const QJsonValue& value) { return append(u"test"_s, pointer, value); }
    /// Sets a member of an object, whether or not it is there already. Its parent must be.
    Patch& add(const QString& pointer, const QJsonValue& value) { return append(u"add"_s, pointer, value); }
    Patch& replace(const QString& pointer, const QJsonValue& value) { return append(u"replace"_s, pointer, value); }
    Patch& remove(const QString& pointer) { return append(u"remove"_s, pointer, QJsonValue::Undefined); }

    /// `parent` followed by a map key, which may hold slashes.
    static QString pointer(const QString& parent, QString key);

    const QJsonArray& operations() const { return m_operations; }
    friend bool operator==(const Patch&, const Patch&) = default;

private:
    Patch& append(const QString& operation, const QString& pointer, const QJsonValue& value);
    QJsonArray m_operations;
};

/// One change to one object, as a value. Only the executor sends one.
struct Write {
    enum class Verb {
        Create,
        Patch,
        Delete,
        Evict,
        Replace, ///< for probes: it can only ever be a dry run
    };

    Verb verb = Verb::Patch;
    ObjectRef target;        ///< except for Create, its UID is always sent as a precondition
    Patch patch;             ///< for Patch; the test of the UID is added
    QJsonObject object;      ///< for Create and Replace; type, name and namespace are added
    QString resourceVersion; ///< for Delete: a further precondition
    bool ofStatus = false;   ///< for Patch: it goes to the subresource `status`

    friend bool operator==(const Write&, const Write&) = default;
};

enum class RunMode { DryRun, Real };

/// The one place where dry and real requests are built. Refuses a write with no UID or no effect,
/// and one that would store a mask.
Result<Request> toRequest(const Write& write, const ApiResource& resource, RunMode mode);

} // namespace tidewatch::kube
