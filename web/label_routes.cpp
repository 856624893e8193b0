#include <fmt/core.h>

#include <algorithm>
#include <boost/json/parse.hpp>

#include "web/json.h"
#include "web/routes.h"
#include "web/sources.h"

namespace weft::web {
namespace {

constexpr std::size_t kLongestLabel = 128;

Label label_in(std::string_view body) {
  const HttpError malformed{
      400, R"(the body must be like {"name": "leaf 7", "host": "n17"}, with either or both)"};
  json::error_code error;
  const json::value parsed = json::parse(body, error);
  if (error || !parsed.is_object()) throw HttpError{malformed};
  Label label;
  for (const auto& [key, value] : parsed.get_object()) {
    if ((key != "name" && key != "host") || !(value.is_string() || value.is_null()))
      throw HttpError{malformed};
    const std::string text = value.is_null() ? "" : std::string{value.get_string()};
    const auto is_control = [](unsigned char c) { return c < ' ' || c == 0x7f; };
    if (text.size() > kLongestLabel || std::ranges::any_of(text, is_control)) {
      throw HttpError(400, fmt::format("a label has at most {} bytes and no control characters",
                                       kLongestLabel));
    }
    (key == "name" ? label.name : label.host) = text;
  }
  if (label == Label{}) throw HttpError{malformed};
  return label;
}

Response list_labels(const Sources& sources, const Arguments& /*arguments*/) {
  json::array labels;
  for (const auto& [guid, label] : sources.labels.all()) {
    labels.push_back(json::object{{"guid", to_string(guid)},
                                  {"name", null_if_empty(label.name)},
                                  {"host", null_if_empty(label.host)}});
  }
  return json_response({{"labels", std::move(labels)}});
}

Response put_label(const Sources& sources, const Arguments& arguments, std::string_view body) {
  sources.labels.set(arguments.guid("guid"), label_in(body));
  return {.status = 204};
}

Response delete_label(const Sources& sources, const Arguments& arguments) {
  sources.labels.set(arguments.guid("guid"), {});
  return {.status = 204};
}

}  // namespace

RouteList label_routes(const Sources& sources) {
  return {
      query("/labels", sources, list_labels),
      {"PUT", kApiPrefix + "/labels/{guid}", Permission::kAdminister,
       [&sources](const Request& request, const Arguments& arguments) {
         return put_label(sources, arguments, request.body);
       }},
      {"DELETE", kApiPrefix + "/labels/{guid}", Permission::kAdminister,
       [&sources](const Request&, const Arguments& arguments) {
         return delete_label(sources, arguments);
       }},
  };
}

}  // namespace weft::web
