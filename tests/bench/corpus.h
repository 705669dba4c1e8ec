#pragma once

#include "tests/bench/server.h"

namespace tidewatch::bench {

/// One object as the server sent it, with its kind and version put in.
struct Served {
    QString group;
    QString kind;
    QByteArray json;
    int cluster = -1; ///< its number, unless all clusters share the object
};

/// The whole estate, from which the larger inputs are made.
const QList<Served>& corpusOf(const Server& server);
/// The object's twin in the `copy`th further estate of as many clusters: with other names and UIDs.
QByteArray twinOf(const Served& object, int copy, int clusters);
/// With a version and an annotation that both hold `number`.
QByteArray changedVersionOf(const Served& object, qint64 number);

} // namespace tidewatch::bench
