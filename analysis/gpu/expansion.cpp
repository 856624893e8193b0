#include "analysis/gpu/expansion.h"

#include <algorithm>
#include <map>

namespace weft::gpu {
namespace {

/// Exact, and without overflow, wherever the result fits.
std::uint64_t part_of(std::uint64_t bytes, std::uint64_t parts, std::uint64_t whole) {
  return bytes / whole * parts + bytes % whole * parts / whole;
}

/// What a rank sends to the next on a ring.
std::uint64_t ring_bytes(const Calls& calls, std::uint32_t size, Rank next) {
  const std::string& operation = calls.key.operation;
  const std::uint64_t bytes = calls.tally.bytes;
  if (operation == "AllReduce") return part_of(bytes, 2 * std::uint64_t{size - 1}, size);
  if (operation == "AllGather" || operation == "ReduceScatter")
    return part_of(bytes, size - 1, size);
  if (operation == "Broadcast") return next == calls.key.partner ? 0 : bytes;
  if (operation == "Reduce") return calls.key.seat.rank == calls.key.partner ? 0 : bytes;
  return operation == "SendRecv" ? bytes : 0;
}

Channel in_rank_order(Rank rank, std::uint32_t size) {
  Channel channel{.ring_next = (rank + 1) % size};
  if (rank > 0) channel.tree.push_back(rank - 1);
  if (rank + 1 < size) channel.tree.push_back(rank + 1);
  return channel;
}

/// The operations that NCCL carries out as direct sends. False for any other.
bool expand_direct(const Calls& calls, std::uint32_t size, const auto& visit) {
  const Calls::Key& key = calls.key;
  const Rank rank = key.seat.rank;
  const Tally part{calls.tally.count, calls.tally.bytes / size};
  if (key.operation == "Send") {
    if (key.partner < size) visit(key.partner, calls.tally, Knowledge::kStated);
  } else if (key.operation == "Gather") {
    if (rank != key.partner) visit(key.partner, part, Knowledge::kRankOrder);
  } else if (key.operation == "AlltoAll" || (key.operation == "Scatter" && rank == key.partner)) {
    for (Rank peer = 0; peer < size; ++peer) {
      if (peer != rank) visit(peer, part, Knowledge::kRankOrder);
    }
  } else {
    return false;
  }
  return true;
}

}  // namespace

void expand(const Communicator& communicator, const Calls& calls,
            const std::function<void(Rank, Tally, Knowledge)>& visit) {
  const std::uint32_t size = communicator.size;
  if (expand_direct(calls, size, visit) || size < 2) return;

  const bool on_tree = calls.key.operation == "AllReduce" && calls.key.algorithm == "TREE";
  const auto has_neighbours = [&](const Channel& channel) {
    return on_tree ? !channel.tree.empty() : channel.ring_next.has_value();
  };
  // NVLS, CollNet and PAT follow neither the rings nor the trees.
  const bool follows_log = on_tree || calls.key.algorithm == "RING" || calls.key.algorithm.empty();
  std::span<const Channel> channels = communicator.channels_of(calls.key.seat.rank);
  const bool is_known = follows_log && !channels.empty() && calls.key.operation != "SendRecv" &&
                        std::ranges::all_of(channels, has_neighbours);
  const Channel guess = in_rank_order(calls.key.seat.rank, size);
  if (!is_known) channels = {&guess, 1};
  if (calls.key.channels > 0 && calls.key.channels < channels.size()) {
    channels = channels.first(calls.key.channels);
  }

  std::map<Rank, std::uint64_t> uses;
  for (const Channel& channel : channels) {
    if (on_tree) {
      for (const Rank peer : channel.tree) ++uses[peer];
    } else if (channel.ring_next) {
      ++uses[*channel.ring_next];
    }
  }
  // An all-reduce of unknown algorithm may have gone by the tree.
  const bool is_sure =
      is_known && (!calls.key.algorithm.empty() || calls.key.operation != "AllReduce");
  for (const auto& [peer, its_channels] : uses) {
    const std::uint64_t bytes = on_tree ? calls.tally.bytes : ring_bytes(calls, size, peer);
    if (bytes == 0) continue;
    visit(peer, {calls.tally.count, part_of(bytes, its_channels, channels.size())},
          is_sure ? Knowledge::kChannels : Knowledge::kRankOrder);
  }
}

}  // namespace weft::gpu
