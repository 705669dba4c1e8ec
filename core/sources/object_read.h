#pragma once

#include "core/sources/source.h"

#include <QJsonObject>

namespace tidewatch {

/// Reads single objects whole, of any kind, on behalf of one object. No recording keeps them.
class ObjectReader {
public:
    /// Each read appends its question to `wanted`, and gives what the snapshot has of the answer.
    ObjectReader(const Snapshot& snapshot, ObjectRef about, QList<Question>& wanted, QString version = {});

    Answer<QJsonObject> itself() const;
    Answer<QJsonObject> get(const kube::ApiResource& resource, const QString& ns, const QString& name) const;
    /// A list of those with this name, from all namespaces.
    Answer<QJsonObject> allNamed(const kube::ApiResource& resource, const QString& name) const;

private:
    Answer<QJsonObject> read(const kube::Request& request) const;

    const Snapshot& m_snapshot;
    ObjectRef m_about;
    QList<Question>& m_wanted;
    QString m_version;
};

} // namespace tidewatch
