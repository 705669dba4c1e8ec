#pragma once

#include "core/mirror/store.h"

namespace tidewatch::replay {

/// What one list in a dump holds. A dump does not say what was asked for, so that has to be inferred from this.
struct ListContents {
    enum class Form {
        List,
        Page,      ///< the server said that more items follow
        Documents, ///< the objects of one file that are in no list
    };

    Form form = Form::List;
    QHash<const Resource*, qint64> counts; ///< a typed list has zero for a kind of which it holds nothing
    QSet<QString> namespaces;
    StringMap commonLabels;
    QString guessedNamespace; ///< of an empty list, from its file's path or the lists beside it

    void add(const Object& object);
};

/// What to make of a kind of which the dumps hold nothing at all.
enum class AbsentKinds { Unknown, Empty };

/// Sets the scope and the coverage of a store that holds the objects of these lists. A kind is known in a namespace
/// only where a list that holds the kind looks whole and reaches that namespace.
void inferCoverage(Store& store, const QList<ListContents>& lists, AbsentKinds absent);

} // namespace tidewatch::replay
