#include "web/dashboard.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "web/encoded_body.h"

namespace weft::web {
namespace {

std::string content_type(std::string_view name) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kTypes{{
      {".html", "text/html; charset=utf-8"},
      {".js", "text/javascript; charset=utf-8"},
      {".css", "text/css; charset=utf-8"},
      {".svg", "image/svg+xml"},
      {".png", "image/png"},
      {".woff2", "font/woff2"},
  }};
  for (const auto& [ending, type] : kTypes) {
    if (name.ends_with(ending)) return std::string{type};
  }
  return "application/octet-stream";
}

/// In the order of dashboard_files().
const std::vector<EncodedBody>& bodies() {
  static const auto kBodies = [] {
    std::vector<EncodedBody> all;
    for (const EmbeddedFile& file : dashboard_files()) all.emplace_back(std::string{file.contents});
    return all;
  }();
  return kBodies;
}

}  // namespace

Response get_dashboard_file(const Request& request) {
  const EmbeddedFiles files = dashboard_files();
  const std::string name =
      request.path.empty() ? "index.html" : fmt::to_string(fmt::join(request.path, "/"));
  const auto file = std::ranges::find(files, name, &EmbeddedFile::name);
  if (file == files.end()) {
    throw HttpError(404, files.empty()
                             ? "this weftd was built without its dashboard, which needs npm"
                             : fmt::format("there is nothing at /{:.200}", name));
  }
  // The names under assets/ carry a hash of their contents.
  const char* caching = name.starts_with("assets/") ? "max-age=31536000, immutable" : "no-cache";
  Response response{.content_type = content_type(name),
                    .headers = {{"Cache-Control", caching},

                                {"Referrer-Policy", "no-referrer"}}};
  return bodies()[file - files.begin()].in(std::move(response), request);
}

}  // namespace weft::web
