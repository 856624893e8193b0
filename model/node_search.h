#pragma once

#include <string_view>
#include <vector>

#include "model/fabric_view.h"

namespace weft {

struct NodeMatch {
  enum class By : std::uint8_t { kName, kGuid, kLid };
  enum class Fit : std::uint8_t { kWhole, kStart, kPart };

  Fit fit = Fit::kWhole;
  By by = By::kName;
  NodeIndex node = 0;
  bool as_host = false;  ///< It stands for the host that the node is in.
};

/// What `text` names, whatever its case: hosts, nodes by name, by a node's or port's GUID or 4 or
/// more of its digits, and by LID (`17`, `lid 17`, `0x11`). An adapter whose host fits is left out.
std::vector<NodeMatch> find_nodes(const FabricLayout& layout, std::string_view text);

}  // namespace weft
