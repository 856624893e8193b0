#pragma once

#include "daemon/setting_group.h"
#include "web/access.h"
#include "web/server.h"

namespace weft::daemon {

SettingGroup access_settings();

// These throw Failure, which names the setting.

web::ServerOptions server_options_from(const Settings& settings);
web::SignIn sign_in_from(const Settings& settings);

}  // namespace weft::daemon
