#include "analysis/report/rank_order.h"

#include <algorithm>
#include <map>
#include <queue>

namespace weft::analysis {
namespace {

using Block = std::uint32_t;

/// Fills one switch after another, always with the block that is most drawn to those in it.
class Packer {
 public:
  Packer(std::size_t blocks, std::span<const BlockTraffic> traffic)
      : neighbours_(blocks), placed_(blocks) {
    for (const auto [from, to, bytes] : traffic) {
      neighbours_[from].emplace_back(to, bytes);
      neighbours_[to].emplace_back(from, bytes);
    }
  }

  void begin_switch() {
    pulls_.clear();
    candidates_ = {};
  }

  Block next() {
    while (!candidates_.empty() && placed_[candidates_.top().block]) candidates_.pop();
    while (placed_[first_free_]) ++first_free_;
    const Block block = candidates_.empty() ? first_free_ : candidates_.top().block;
    placed_[block] = true;
    for (const auto& [other, bytes] : neighbours_[block]) {
      if (!placed_[other]) candidates_.push({pulls_[other] += bytes, --turn_, other});
    }
    return block;
  }

 private:
  struct Candidate {
    double pull;
    std::int64_t seniority;  ///< Among equals the earliest wins, which keeps a grid's part compact.
    Block block;

    auto operator<=>(const Candidate&) const = default;
  };

  std::vector<std::vector<std::pair<Block, double>>> neighbours_;
  std::vector<bool> placed_;
  Block first_free_ = 0;
  std::int64_t turn_ = 0;
  std::map<Block, double> pulls_;
  std::priority_queue<Candidate> candidates_;
};

}  // namespace

RankOrder find_rank_order(std::span<const std::uint32_t> switches,
                          std::span<const BlockTraffic> traffic) {
  std::map<std::uint32_t, std::vector<Block>> hosts_by_switch;
  for (Block block = 0; block < switches.size(); ++block) {
    hosts_by_switch[switches[block]].push_back(block);
  }
  RankOrder order{.hosts = std::vector<Block>(switches.size())};
  Packer packer{switches.size(), traffic};
  for (const auto& [leaf, hosts] : hosts_by_switch) {
    packer.begin_switch();
    for (const Block host : hosts) order.hosts[packer.next()] = host;
  }
  for (const auto [from, to, bytes] : traffic) {
    if (switches[from] != switches[to]) order.before += bytes;
    if (switches[order.hosts[from]] != switches[order.hosts[to]]) order.after += bytes;
  }
  return order;
}

}  // namespace weft::analysis
