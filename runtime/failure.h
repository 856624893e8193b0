#pragma once

#include <stdexcept>
#include <string>
#include <system_error>

namespace weft {

/// Something that the person running the program can put right. It reads "cause; remedy".
class Failure : public std::runtime_error {
 public:
  Failure(const std::string& cause, const std::string& remedy)
      : std::runtime_error(cause + "; " + remedy) {}
};

/// Something that the work depends on is down. The same request may succeed later.
class Unavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Like "Permission denied".
inline std::string describe_errno(int number) { return std::generic_category().message(number); }

}  // namespace weft
