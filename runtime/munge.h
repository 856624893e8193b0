#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

// Proof of a Unix identity, by the cluster's munged. Both functions wait for it. `socket` is empty
// for libmunge's own default.

namespace weft::munge {

/// munged cannot be reached.
class Absent : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class BadCredential : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A credential of this process's user, good for one request to weftd. Throws Absent.
std::string credential(const std::string& socket);

/// Whose it is. That uses it up. Throws Absent or BadCredential.
std::uint32_t uid_in(const std::string& credential, const std::string& socket);

}  // namespace weft::munge
