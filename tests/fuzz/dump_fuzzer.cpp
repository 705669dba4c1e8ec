#include "core/operators/catalogue.h"
#include "core/replay/player.h"
#include "core/rules/analyzer.h"
#include "tests/fuzz/fuzzers.h"

#include <QTemporaryFile>

namespace tidewatch::fuzz {

// A dump, a recording, or an archive of dumps, as far as the findings.
void dump(const QByteArray& bytes)
{
    QTemporaryFile file;
    require(file.open() && file.write(bytes) == bytes.size() && file.flush());
    const auto player = replay::Player::open(standardCatalogue(), {.paths = {file.fileName()}, .wholeDump = true}, {});
    if (!player)
        return require(player.failedWith(Error::Kind::Input) && !player.error().detail.isEmpty());
    const Playback playback = *(*player)->connection().playback;
    for (const Finding& finding : allFindings(analyze((*player)->store().snapshot(), playback.position)))
        require(!finding.summary.isEmpty());
}

} // namespace tidewatch::fuzz
