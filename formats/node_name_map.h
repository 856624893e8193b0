#pragma once

#include <map>
#include <string>
#include <string_view>

#include "model/guid.h"

namespace weft::formats {

/// Reads infiniband-diags' node name map: lines of `GUID "name"`, and comments after `#`. As in
/// those tools, the quotes are optional and a GUID keeps its first name. Throws FormatError.
std::map<Guid, std::string> read_node_name_map(std::string_view contents);

}  // namespace weft::formats
