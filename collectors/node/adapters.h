#pragma once

#include <string>
#include <vector>

#include "model/usage.h"

namespace weft::node {

/// The adapters in a directory like /sys/class/infiniband, by name, but for those whose ports are
/// all Ethernet and those whose GUID cannot be read.
std::vector<HostAdapters::Adapter> read_adapters(const std::string& directory);

}  // namespace weft::node
