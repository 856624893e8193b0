#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/fabric_view.h"

namespace weft::web {

/// What the map is coloured by: both directions of every link, in the topology route's order.
/// Values are rounded to thousandths, so that a steady link is no change.
class LinkLoad {
 public:
  explicit LinkLoad(const FabricView& view);

  /// The LiveSnapshot of openapi.json.
  std::string snapshot() const;
  /// Its LiveChanges. Empty if the topology differs.
  std::optional<std::string> changes_since(const LinkLoad& earlier) const;

 private:
  struct Direction {
    std::int16_t utilization;  ///< Negative for unknown.
    std::int16_t stall;

    bool operator==(const Direction&) const = default;
  };

  static std::string to_fields(const std::vector<Direction>& directions);

  std::string at_;
  std::string topology_version_;
  std::vector<Direction> directions_;
};

}  // namespace weft::web
