#include "daemon/access_settings.h"

#include <algorithm>
#include <cctype>

#include "model/text.h"
#include "runtime/log.h"

namespace weft::daemon {
namespace {

std::vector<web::Network> proxies_in(const Settings& settings) {
  std::vector<web::Network> networks;
  for (const std::string& text : settings.list("trusted_proxies")) {
    const auto network = web::Network::parse(text);
    if (!network)
      settings.reject("trusted_proxies", "give addresses such as 10.0.0.7 or 10.0.0.0/24");
    networks.push_back(*network);
  }
  return networks;
}

std::optional<std::string> proxy_secret_in(const Settings& settings) {
  constexpr std::size_t kShortest = 16;
  auto secret = settings.contents("proxy_secret_file");
  if (!secret) return std::nullopt;
  secret->erase(secret->find_last_not_of(" \t\r\n") + 1);
  if (secret->size() < kShortest) {
    settings.reject("proxy_secret_file", "put at least 16 random characters in that file");
  }
  return secret;
}

std::optional<web::TrustedProxy> proxy_in(const Settings& settings) {
  auto header = settings.text("proxy_header");
  if (!header) {
    for (const char* key : {"proxy_secret_file", "proxy_admins", "proxy_viewers"}) {
      if (settings.has(key)) settings.reject(key, "it is no use without proxy_header");
    }
    return std::nullopt;
  }
  const auto is_allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_';
  };
  if (header->empty() || !std::ranges::all_of(*header, is_allowed)) {
    settings.reject("proxy_header", "give a header's name, such as X-Remote-User");
  }
  web::TrustedProxy proxy{lower_case(*header), proxies_in(settings), proxy_secret_in(settings),
                          settings.list("proxy_admins"), settings.list("proxy_viewers")};
  if (proxy.addresses.empty()) {
    settings.reject("proxy_header", "also set trusted_proxies, or anybody could send that header");
  }
  return proxy;
}

void check(const Settings& settings) {
  const web::ServerOptions options = server_options_from(settings);
  if (options.certificate) web::load_certificate(*options.certificate);
  const auto proxy = sign_in_from(settings).proxy;
  if (proxy && !proxy->secret) {
    log::warning(
        "whoever can log in at a trusted proxy's address can be anybody; set proxy_secret_file");
  }
}

}  // namespace

web::ServerOptions server_options_from(const Settings& settings) {
  web::ServerOptions options;
  const auto chain = settings.text("tls_certificate");
  const auto key = settings.text("tls_key");
  if (chain && !key) settings.reject("tls_certificate", "also set tls_key");
  if (key && !chain) settings.reject("tls_key", "also set tls_certificate");
  if (chain) options.certificate = {*chain, *key};

  const auto set = [&](std::size_t& count, const char* name) {
    if (const auto given = settings.integer(name, 1, 1'000'000)) count = std::size_t(*given);
  };
  set(options.most_connections, "max_connections");
  set(options.most_from_one_address, "max_connections_per_address");
  options.patience =
      settings.duration("client_timeout", std::chrono::seconds{1}).value_or(options.patience);
  options.gateways = proxies_in(settings);
  // Tunnels and local proxies arrive from these.
  for (const char* loopback : {"127.0.0.1", "::1"}) {
    options.gateways.push_back(web::Network::parse(loopback).value());
  }
  return options;
}

web::SignIn sign_in_from(const Settings& settings) {
  return {.proxy = proxy_in(settings),
          .munge = settings.boolean("munge").value_or(true),
          .munge_socket = settings.text("munge_socket").value_or("")};
}

SettingGroup access_settings() {
  constexpr Takes kReload = Takes::kReload;
  return {
      "Access",
      {{"tls_certificate", "FILE", "", "Serve HTTPS alone, with this certificate and its chain"},
       {"tls_key", "FILE", "", "The certificate's private key"},
       {"munge", "BOOL", "true", "Let the cluster's users see their own jobs with no token",
        kReload},
       {"munge_socket", "PATH", "", "Where munged listens, if not in the usual place", kReload},
       {"proxy_header", "NAME", "", "The header in which a proxy names who has signed in", kReload},
       {"trusted_proxies", "ADDRESSES", "", "The addresses or networks that may send it", kReload},
       {"proxy_secret_file", "FILE", "", "What they must also send as X-Weft-Proxy-Secret",
        kReload},
       {"proxy_admins", "NAMES", "", "Those of the proxy's people who are admins", kReload},
       {"proxy_viewers", "NAMES", "", "Those who see every job; the rest see their own", kReload},
       {"max_connections", "COUNT", "16384", "The most connections at once"},
       {"max_connections_per_address", "COUNT", "1024", "The most from one host"},
       {"client_timeout", "DURATION", "60s", "How long to wait for a client to send or to read"}},
      check};
}

}  // namespace weft::daemon
