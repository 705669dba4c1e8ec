#include "tests/sandbox/real/programs.h"

namespace tidewatch::sandbox {
namespace {

// One runs for each PD pod: see `RealPd`. It never logs in.
const bool pdProgramRegistered
    = registerProgram({.name = "pd", .executable = "pd-server", .user = "pd", .partOf = "tidb-members"});

} // namespace
} // namespace tidewatch::sandbox
