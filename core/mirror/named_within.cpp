#include "core/mirror/named_within.h"
#include <QVarLengthArray>

namespace tidewatch {

QList<const Object*> objectsNamedWithin(const Snapshot& snapshot, Kind kind, const QString& ns, const QString& text)
{
    QVarLengthArray<qsizetype, 16> edges{-1};
    for (qsizetype place = 0; place <= text.size(); ++place) {
        if (place == text.size() || text[place] == u'-')
            edges.append(place);
    }
    QList<const Object*> found;
    for (const Resource* resource : snapshot.catalogue().resources()) {
        for (qsizetype first = 0; resource->kind == kind && first < edges.size(); ++first) {
            for (qsizetype last = first + 1; last < edges.size(); ++last) {
                const QString run
                    = QString::fromRawData(text.constData() + edges[first] + 1, edges[last] - edges[first] - 1);
                if (const ObjectPtr object = snapshot.find(*resource, ns, run); object && !found.contains(object.get()))
                    found.append(object.get());
            }
        }
    }
    std::ranges::stable_sort(found, {}, &Object::name);
    return found;
}

} // namespace tidewatch
