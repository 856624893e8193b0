#pragma once

#include "web/access.h"

namespace weft::web {

/// Sessions, tokens and the log of changes. `access` must outlive them.
RouteList access_routes(Access& access);

}  // namespace weft::web
