#pragma once

#include "runtime/reloader.h"

namespace weft::daemon {

/// Wires the server together, and runs it until SIGINT or SIGTERM. Throws Failure.
void serve(Reloader& reloader);

}  // namespace weft::daemon
