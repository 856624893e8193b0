#include "storage/address.h"

#include <libpq-fe.h>

#include <iomanip>
#include <memory>
#include <sstream>

namespace weft::storage {

SplitAddress split_password(const std::string& url) {
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options{
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree};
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
