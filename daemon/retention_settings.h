#pragma once

#include "daemon/setting_group.h"
#include "model/retention.h"

namespace weft::daemon {

SettingGroup retention_settings();

/// Throws Failure, which names the setting.
Retention retention_from(const Settings& settings);

}  // namespace weft::daemon
