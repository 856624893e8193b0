#pragma once

#include "daemon/settings.h"
#include "model/retention.h"

namespace weft::daemon {

/// Throws Failure, which names the setting.
Retention retention_from(const Settings& settings);

}  // namespace weft::daemon
