#include "storage/address.h"

#include <libpq-fe.h>

#include <iomanip>
#include <memory>
#include <sstream>

namespace weft::storage {

namespace {

using Options = std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)>;

Options parse(const std::string& url) {
  return {PQconninfoParse(url.c_str(), nullptr), PQconninfoFree};
}

}  // namespace

bool is_address(const std::string& url) { return parse(url) != nullptr; }

std::string with_failover(const std::string& url, Wanted wanted) {
  const Options options = parse(url);
  if (!options) return url;
  // Of two values for a keyword, libpq takes the later.
  std::ostringstream keywords;
  keywords << "keepalives_idle=10 keepalives_interval=5 keepalives_count=3 tcp_user_timeout=25000"
           << " target_session_attrs=" << (wanted == Wanted::kPrimary ? "primary" : "standby");
  for (const PQconninfoOption* option = options.get(); option->keyword != nullptr; ++option) {
    if (option->val == nullptr) continue;
    keywords << ' ' << option->keyword << '=' << std::quoted(option->val, '\'');
  }
  return keywords.str();
}

SplitAddress split_password(const std::string& url) {
  const Options options = parse(url);
  // libpq takes what is neither a URI nor keywords for a database's name.
  if (!options) return {url};
  std::ostringstream keywords;
  std::optional<std::string> password;
  for (const PQconninfoOption* option = options.get(); option->keyword != nullptr; ++option) {
    if (option->val == nullptr) continue;
    if (std::string_view{option->keyword} == "password") {
      password = option->val;
    } else {
      keywords << option->keyword << '=' << std::quoted(option->val, '\'') << ' ';
    }
  }
  return {keywords.str(), password};
}

}  // namespace weft::storage
