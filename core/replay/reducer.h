#pragma once

#include "core/base/json.h"
#include "core/base/secrets.h"
#include "core/replay/kept_fields.h"

namespace tidewatch::replay {

/// Writes an object as a recording holds it. Text that no rule reads becomes a mask, as does each secret in the
/// text that is kept. Each reducer has its own masker, so masks cannot be matched across recordings.
class Reducer {
public:
    explicit Reducer(const Catalogue& catalogue)
        : m_catalogue(catalogue)
    {
    }

    const Catalogue& catalogue() const { return m_catalogue; }
    QByteArray reduce(Kind kind, const JsonView& object);
    /// For the text that a recording holds beside its objects.
    const Masker& masker() const { return m_masker; }

private:
    void write(QByteArray& out, const JsonView& value, const KeptFields* kept, std::string_view key);
    void writeMember(QByteArray& out, const JsonView::Member& member, const KeptFields* parent);
    void writeWithheld(QByteArray& out, const JsonView::Member& member) const;
    void writeAnnotations(QByteArray& out, const JsonView& annotations, bool ofService);
    void writeServiceAnnotation(QByteArray& out, const JsonView::Member& annotation);
    void writeManagedFields(QByteArray& out, const JsonView& entries) const;
    void writeFieldSet(QByteArray& out, const JsonView& fields) const;
    void writeKept(QByteArray& out, const JsonView& text, std::string_view key) const;
    QByteArray digest(QByteArrayView bytes) const;

    const Catalogue& m_catalogue;
    std::map<Kind, KeptFields> m_kept;
    Masker m_masker;
    Kind m_kind = Kind::Other;
    int m_manifestDepth = 0;
};

} // namespace tidewatch::replay
