#pragma once

#include <string>
#include <vector>

#include "tools/sim/fabric.h"
#include "tools/sim/protocol.h"

namespace weft::sim {

/// The ports of the host that the clients run on. It refers to the fabric.
class LocalPorts {
 public:
  explicit LocalPorts(const Fabric& fabric);

  /// Their present state.
  Greeting greeting() const;
  /// By position in the greeting. One that is not there gives the default port.
  Arrival at(std::size_t position) const;

 private:
  struct Entry {
    std::string adapter;
    Arrival at;
  };

  void add_adapter(NodeIndex index);

  const Fabric& fabric_;
  std::vector<Entry> entries_;
};

}  // namespace weft::sim
