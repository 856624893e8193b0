#include <fmt/format.h>

#include <algorithm>
#include <boost/json/parse.hpp>

#include "web/arguments.h"

namespace weft::web {

Arguments Arguments::in_body(std::string_view body, const std::vector<std::string_view>& allowed) {
  const auto malformed = [&] {
    return HttpError(400,
                     fmt::format("the body must be a JSON object with texts or numbers for: {}",
                                 fmt::join(allowed, ", ")));
  };
  boost::json::error_code error;
  const boost::json::value parsed = boost::json::parse(body.empty() ? "{}" : body, error);
  if (error == boost::json::error::too_deep) {
    throw HttpError(400, fmt::format("the body is nested deeper than the limit of {} levels",
                                     boost::json::parse_options{}.max_depth));
  }
  if (error || !parsed.is_object()) throw malformed();
  Fields fields;
  for (const auto& field : parsed.get_object()) {
    const std::string key{field.key()};
    const boost::json::value& value = field.value();
    if (std::ranges::find(allowed, key) == allowed.end() || value.is_structured() ||
        value.is_bool())
      throw malformed();
    if (value.is_string()) fields[key] = std::string{value.get_string()};
    if (value.is_number()) fields[key] = fmt::format("{:.15g}", value.to_number<double>());
  }
  return Arguments{std::move(fields)};
}

}  // namespace weft::web
