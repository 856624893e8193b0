#pragma once

#include "runtime/embedded_file.h"
#include "web/http.h"

namespace weft::web {

/// The built frontend/. Empty where the build left it out.
EmbeddedFiles dashboard_files();

/// Throws HttpError 404.
Response get_dashboard_file(const Request& request);

}  // namespace weft::web
