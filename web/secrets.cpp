#include "web/secrets.h"

#include <openssl/evp.h>
#include <openssl/rand.h>

#include <algorithm>
#include <array>
#include <stdexcept>

namespace weft::web {
namespace {

using Digest = std::array<unsigned char, 32>;

constexpr std::string_view kDigits = "0123456789abcdef";
constexpr std::size_t kSecretLength = 2 * sizeof(Digest);

std::string hex(const Digest& bytes) {
  std::string text;
  text.reserve(kSecretLength);
  for (const unsigned char byte : bytes) text += {kDigits[byte >> 4], kDigits[byte & 15]};
  return text;
}

}  // namespace

std::string make_secret() {
  Digest random;
  if (RAND_bytes(random.data(), random.size()) != 1) {
    throw std::runtime_error("OpenSSL has no random numbers to make a secret from");
  }
  return hex(random);
}

std::string hash_of(std::string_view secret) {
  Digest digest;
  if (EVP_Digest(secret.data(), secret.size(), digest.data(), nullptr, EVP_sha256(), nullptr) !=
      1) {
    throw std::runtime_error("OpenSSL cannot hash a secret");
  }
  return hex(digest);
}

std::string without_secrets(std::string text) {
  constexpr std::string_view kMark = "[secret]";
  for (auto start = text.find_first_of(kDigits); start != std::string::npos;) {
    std::size_t length = std::min(text.find_first_not_of(kDigits, start), text.size()) - start;
    if (length >= kSecretLength) {
      text.replace(start, length, kMark);
      length = kMark.size();
    }
    start = text.find_first_of(kDigits, start + length);
  }
  return text;
}

}  // namespace weft::web
