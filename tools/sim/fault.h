#pragma once

#include <map>
#include <string>

namespace weft::sim {

/// A fault as it was written, in a scenario or on the command line.
struct Fault {
  std::string kind;
  std::map<std::string, std::string> keys;
  std::string place;  ///< What messages about it start with, such as "s.toml: line 3: ".
};

}  // namespace weft::sim
