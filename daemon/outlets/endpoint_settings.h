#pragma once

#include <algorithm>
#include <map>
#include <string>

#include "runtime/settings.h"
#include "wire/endpoint.h"

// What the settings of remote write and of alerts have in common. Each throws Failure.

namespace weft::daemon {

/// `url` is a value of `key`. It goes with the settings KEY_token_file and outbound_ca_file.
wire::Endpoint endpoint_from(const Settings& settings, const std::string& key,
                             const std::string& url);

/// `labels` come from `key`.
void check_label_names(const Settings& settings, const std::string& key,
                       const std::map<std::string, std::string>& labels);

/// The enumerator at the place that the value has among `names`.
template <typename Enum>
Enum choice_from(const Settings& settings, std::string_view key, const auto& names, Enum usual) {
  const std::vector<std::string> among{names.begin(), names.end()};
  const auto chosen = settings.choice(key, among);
  return chosen ? static_cast<Enum>(std::ranges::find(among, *chosen) - among.begin()) : usual;
}

}  // namespace weft::daemon
