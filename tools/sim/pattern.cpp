#include "tools/sim/pattern.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace weft::sim {
namespace {

std::vector<std::uint32_t> grid_neighbours(std::uint32_t rank, std::uint32_t size) {
  auto rows = static_cast<std::uint32_t>(std::sqrt(size));
  while (size % rows != 0) --rows;
  const std::uint32_t columns = size / rows;
  const std::uint32_t row_start = rank - rank % columns;
  return {row_start + (rank + 1) % columns, row_start + (rank + columns - 1) % columns,
          (rank + columns) % size, (rank + size - columns) % size};
}

}  // namespace

std::vector<std::uint32_t> peers_of(Pattern pattern, std::uint32_t rank, std::uint32_t size,
                                    std::uint32_t servers) {
  std::vector<std::uint32_t> peers;
  const std::uint32_t clients = size - servers;
  const auto add_all = [&](std::uint32_t first, std::uint32_t count) {
    peers.resize(count);
    std::iota(peers.begin(), peers.end(), first);
  };
  switch (pattern) {
    case Pattern::kRing:
      peers = {(rank + 1) % size};
      break;
    case Pattern::kHalo:
      peers = grid_neighbours(rank, size);
      break;
    case Pattern::kAllToAll:
      add_all(0, size);
      break;
    case Pattern::kWrite:
      if (rank < clients) add_all(clients, servers);
      break;
    case Pattern::kRead:
      if (rank >= clients) add_all(0, clients);
      break;
    case Pattern::kNone:
      break;
    case Pattern::kIncast:
      peers = {0};
      break;
    case Pattern::kPairs:
      if (const std::uint32_t half = size / 2; rank < 2 * half)
        peers = {(rank + half) % (2 * half)};
      break;
  }
  std::ranges::sort(peers);
  peers.erase(std::unique(peers.begin(), peers.end()), peers.end());
  std::erase(peers, rank);
  return peers;
}

}  // namespace weft::sim
