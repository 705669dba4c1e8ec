#include "core/kube/frames.h"
#include "core/mirror/object.h"
#include "core/operators/catalogue.h"
#include "tests/fuzz/fuzzers.h"

namespace tidewatch::fuzz {
namespace {

QByteArrayList framesOf(QByteArrayView rest, qsizetype pieceSize)
{
    kube::FrameSplitter splitter;
    QByteArrayList frames;
    while (!rest.isEmpty()) {
        const QByteArrayView piece = rest.first(std::min(pieceSize, rest.size()));
        rest = rest.sliced(piece.size());
        splitter.append(piece);
        while (const auto frame = splitter.next())
            frames.append(frame->toByteArray());
    }
    return frames;
}

QByteArrayList finishedLinesOf(QByteArrayView bytes)
{
    QByteArrayList lines = bytes.toByteArray().split('\n');
    lines.removeLast();
    for (QByteArray& line : lines)
        line = line.trimmed();
    lines.removeAll(QByteArray());
    return lines;
}

} // namespace

void watch(const QByteArray& bytes)
{
    const QByteArrayList frames = finishedLinesOf(bytes);
    require(framesOf(bytes, bytes.size()) == frames && framesOf(bytes, 1 + bytes.size() % 61) == frames);

    // Any object may arrive on any watch.
    static JsonParser parser;
    for (const QByteArray& frame : frames) {
        const Result<JsonView> event = parser.parse(frame);
        if (!event)
            continue;
        for (const Resource* resource : standardCatalogue().resources())
            decodeObject(*resource, (*event)["object"], KeepJson::Always)->indexKeys();
    }
}

} // namespace tidewatch::fuzz
