#pragma once

#include <string>
#include <string_view>

namespace weft::web {

/// 256 random bits, as 64 hex digits.
std::string make_secret();

/// SHA-256, in hex. Secrets are random, so a slow or salted hash would add nothing; and how long a
/// comparison of hashes takes tells nothing of the secret.
std::string hash_of(std::string_view secret);

/// With `[secret]` for whatever make_secret() might have made, in case one was pasted by mistake.
std::string without_secrets(std::string text);

}  // namespace weft::web
