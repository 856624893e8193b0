#include "web/json.h"
#include "web/routes.h"
#include "web/sources.h"

namespace weft::web {
namespace {

constexpr std::size_t kLongestLabel = 128;

Label label_in(std::string_view body) {
  const auto fields = Arguments::in_body(body, {"name", "host"});
  Label label{fields.line("name", kLongestLabel).value_or(""),
              fields.line("host", kLongestLabel).value_or("")};
  if (label == Label{}) {
    throw HttpError(
        400, R"(the body must be like {"name": "leaf 7", "host": "n17"}, with either or both)");
  }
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

Response delete_label(const Sources& sources, const Arguments& arguments,
                      std::string_view /*body*/) {
  sources.labels.set(arguments.guid("guid"), {});
  return {.status = 204};
}

}  // namespace

RouteList label_routes(const Sources& sources) {
  return {
      query("/labels", sources, list_labels),
      change("PUT", "/labels/{guid}", sources, put_label),
      change("DELETE", "/labels/{guid}", sources, delete_label),
  };
}

}  // namespace weft::web
