#pragma once

#include "daemon/settings.h"

namespace weft::daemon {

/// Wires the server together, and runs it until SIGINT or SIGTERM. Throws Failure.
void serve(const Settings& settings);

}  // namespace weft::daemon
