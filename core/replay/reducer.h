#pragma once

#include "core/base/json.h"
#include "core/replay/kept_fields.h"

#include <QCryptographicHash>

namespace tidewatch::replay {

/// Writes an object as a recording holds it. Text that no rule reads becomes a digest, which shows when it changed and
/// nothing else: the key is drawn for each reducer and never stored, so not even a guess can be checked.
class Reducer {
public:
    Reducer();

    QByteArray reduce(Kind kind, const JsonView& object);

private:
    void write(QByteArray& out, const JsonView& value, const KeptFields* kept);
    void writeMember(QByteArray& out, const JsonView::Member& member, const KeptFields* parent);
    void writeAnnotations(QByteArray& out, const JsonView& annotations, bool ofService);
    void writeServiceAnnotation(QByteArray& out, const JsonView::Member& annotation);
    void writeManagedFields(QByteArray& out, const JsonView& entries) const;
    void writeFieldSet(QByteArray& out, const JsonView& fields) const;
    QByteArray digest(QByteArrayView bytes);

    QByteArray m_key;
    QCryptographicHash m_hash{QCryptographicHash::Sha256};
    Kind m_kind = Kind::Other;
    int m_manifestDepth = 0;
};

} // namespace tidewatch::replay
