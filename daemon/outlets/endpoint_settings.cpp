#include "daemon/outlets/endpoint_settings.h"

#include <fmt/core.h>

#include "wire/token_file.h"

namespace weft::daemon {

wire::Endpoint endpoint_from(const Settings& settings, const std::string& key,
                             const std::string& url) {
  if (!wire::split_url(url))
    settings.blame(key, "this is no URL; write it as http://HOST:PORT/PATH, or with https");
  const std::string token_key = key + "_token_file";
  const auto token = settings.contents(token_key);
  if (token && wire::token_in(*token).empty())
    settings.reject(token_key, "name a file that holds a token and nothing else");
  const auto authorities = settings.contents("outbound_ca_file");
  if (authorities && authorities->find("CERTIFICATE-----") == std::string::npos)
    settings.reject("outbound_ca_file", "name a file of certificates in PEM form");
  return {url, settings.text(token_key).value_or(""),
          settings.text("outbound_ca_file").value_or("")};
}

void check_label_names(const Settings& settings, const std::string& key,
                       const std::map<std::string, std::string>& labels) {
  for (const auto& [name, value] : labels) {
    if (name.empty() || name[0] < 'a' ||
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos) {
      settings.blame(key, fmt::format("'{:.80}' cannot name a label; use a small letter, and then "
                                      "small letters, digits and underscores",
                                      name));
    }
  }
}

}  // namespace weft::daemon
