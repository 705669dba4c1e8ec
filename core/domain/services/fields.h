#pragma once

#include "core/base/json.h"

#include <QJsonObject>

#include <map>

// A Service taken apart into the fields that are compared, and what the API server does to each.
namespace tidewatch::services {

/// The parts of a Service that an owner declares.
struct Shape {
    StringMap labels;
    StringMap annotations;
    QJsonObject spec;

    static Shape of(const QJsonObject& service);
    /// `service` with these labels, annotations and spec.
    QJsonObject writtenOver(QJsonObject service) const;
};

struct Field {
    /// In the order in which they are shown.
    enum class Group { Spec, Port, Selector, Label, Annotation };

    Group group = Group::Spec;
    QString name; ///< a field of the spec or of a port, or a map key; empty for a port as a whole
    int port = 0;
    QString protocol;

    static Field ofPort(const QJsonObject& port, const QString& name = {});

    bool isSpec(QLatin1StringView field) const { return group == Group::Spec && name == field; }
    bool isWholePort() const { return group == Group::Port && name.isEmpty(); }
    bool isMetadata() const { return group == Group::Label || group == Group::Annotation; }
    Field wholePort() const { return {Group::Port, {}, port, protocol}; }
    /// `spec.type`, `spec.ports[53/UDP].targetPort`, `metadata.labels[app]`
    QString path() const;
    /// For a sentence: "spec.type", "port 53/UDP", "label app".
    QString describe() const;

    friend bool operator==(const Field&, const Field&) = default;
    friend bool operator<(const Field& a, const Field& b)
    {
        return std::tie(a.group, a.port, a.protocol, a.name) < std::tie(b.group, b.port, b.protocol, b.name);
    }
};
using Fields = std::map<Field, QJsonValue>;

/// What is set. Left out are empty values, and those that the server drops from a Service of this type.
Fields fieldsOf(const Shape& shape);
/// The fields of both, leaving out many of those that they have alike.
std::pair<Fields, Fields> fieldsThatMayDiffer(const Shape& a, const Shape& b);
/// Undefined where it is not set.
QJsonValue valueOf(const Fields& fields, const Field& field);

/// What the server puts in a Service with this spec when the field is omitted. Undefined if nothing.
QJsonValue defaultOf(const Field& field, const QJsonObject& spec);
/// The server chooses the value, and keeps it when an update omits it.
bool isAllocated(const Field& field);
/// Whether two specs mean the same once the server has filled in its defaults.
bool sameSpec(const QJsonObject& a, const QJsonObject& b);
/// The fields that may not change, and would if `sent` took the place of `live`.
QList<Field> refusedFields(const QJsonObject& live, const QJsonObject& sent);

} // namespace tidewatch::services
