#include "formats/gpu/nccl_log.h"

#include <fmt/core.h>

#include <array>
#include <bit>

#include "formats/gpu/reading.h"

namespace weft::formats {
namespace {

constexpr std::size_t kMostChannels = 64;

template <typename Number>
std::optional<Number> value_of(std::string_view message, std::string_view label) {
  Scanner scanner{message};
  return scanner.skip_past(label) ? scanner.literal<Number>() : std::nullopt;
}

/// Null for a number that no channel has.
gpu::Channel* channel_of(gpu::Member& member, std::optional<std::size_t> number) {
  if (!number || *number >= kMostChannels) return nullptr;
  if (member.channels.size() <= *number) member.channels.resize(*number + 1);
  return &member.channels[*number];
}

/// By the values of ncclDataType_t.
std::uint64_t element_size(std::size_t type) {
  constexpr std::array<std::uint8_t, 12> kSizes{1, 1, 4, 4, 8, 8, 2, 4, 8, 2, 1, 1};
  return type < kSizes.size() ? kSizes.at(type) : 1;
}

}  // namespace

void NcclLog::read(std::string_view line) {
  // `host:pid:thread [device]`, perhaps behind a launcher's own prefix.
  Scanner scanner{line};
  std::string_view prefix = scanner.word();
  const auto take_last = [&] {
    const std::size_t colon = prefix.rfind(':');
    const std::string_view part = prefix.substr(colon + 1);
    prefix = colon == std::string_view::npos ? "" : prefix.substr(0, colon);
    return part;
  };
  const auto thread = Scanner{take_last()}.number<std::uint32_t>();
  const auto pid = Scanner{take_last()}.number<std::uint32_t>();
  const std::string host{take_last()};
  const auto device = scanner.take("[") ? scanner.number<int>() : std::nullopt;
  if (!thread || !pid || !device || !scanner.take("] NCCL INFO")) return;
  if (sides_.size() >= gpu::kMostRows)
    throw BadGpuFile("it has too many communicators", "import each host's log apart");
  writer_ = {host, *pid, *thread, *device, &processes_[{host, *pid}]};
  read_message(scanner.rest());
}

/// Older releases do not announce a communicator until it is complete.
NcclLog::Side& NcclLog::being_made() {
  Side*& side = writer_.process->being_made[writer_.thread];
  if (side == nullptr) side = &sides_.emplace_back(Side{writer_.host, {.pid = writer_.pid}});
  return *side;
}

void NcclLog::read_message(std::string_view message) {
  Scanner scanner{message};
  if (message.ends_with("Init START") || message.ends_with("Init COMPLETE")) {
    read_creation(message);
  } else if (scanner.take("comm ")) {
    if (const auto hosts = value_of<std::uint32_t>(message, " nNodes "))
      being_made().member.hosts = *hosts;
  } else if (scanner.take("Channel ")) {
    read_channel(scanner);
  } else if (scanner.take("Trees ")) {
    read_trees(scanner);
  } else if (scanner.take("Ring ")) {
    // `Ring 00 : previous -> own -> next`
    const auto number = scanner.number<std::size_t>();
    if (!scanner.skip_past("->") || !scanner.skip_past("->")) return;
    if (auto* channel = channel_of(being_made().member, number))
      channel->ring_next = scanner.number<Rank>();
  } else if (scanner.take("Pattern 4,")) {
    being_made().rings_use_nvlink = scanner.skip_past("type NVL/");
  } else if (scanner.take("+ NVL[")) {
    std::uint64_t& most = being_made().member.nvlink_bandwidth;
    most =
        std::max(most, scanner.number<std::uint16_t>().value_or(0) * std::uint64_t{1'000'000'000});
  } else if (std::string_view operation = scanner.word(); operation.ends_with(':')) {
    operation.remove_suffix(1);
    if (scanner.take("opCount")) return read_call(operation, message);
    read_choice(operation, scanner);
  }
}

void NcclLog::read_creation(std::string_view message) {
  const auto address = value_of<std::uint64_t>(message, "comm ");
  const auto rank = value_of<Rank>(message, " rank ");
  const auto size = value_of<std::uint32_t>(message, " nranks ");
  if (!address || !rank || !size || *rank >= *size || *size > kMostRanks) return;
  Process& process = *writer_.process;
  const bool starts = message.ends_with("START");
  if (starts) process.being_made.erase(writer_.thread);
  Side& side = being_made();
  side.member.key.rank = *rank;
  side.member.size = *size;
  side.member.gpu = value_of<std::uint8_t>(message, " nvmlDev ").value_or(writer_.device & 0xff);
  // Ids that are made up need the number of hosts, which comes between the two lines.
  side.member.key.communicator = id_of(message, side);
  process.by_address[*address] = process.last_used[writer_.device] = &side;
  if (starts) return;
  ++process.made[{writer_.device, *size}];
  process.being_made.erase(writer_.thread);
}

gpu::CommunicatorId NcclLog::id_of(std::string_view message, const Side& side) const {
  if (const auto id = value_of<std::uint64_t>(message, " commId "); id > 0U) return id.value_or(0);
  Process& process = *writer_.process;
  const auto parent =
      process.by_address.find(value_of<std::uint64_t>(message, " parent ").value_or(0));
  const int earlier = process.made[{writer_.device, side.member.size}];
  if (parent != process.by_address.end()) {
    return communicator_named(fmt::format("split {} {} {}", parent->second->member.key.communicator,
                                          value_of<int>(message, "Count ").value_or(earlier),
                                          value_of<int>(message, " color ").value_or(0)));
  }
  return communicator_named(
      fmt::format("{} {} {}", side.member.size, earlier, side.member.hosts == 1 ? side.host : ""));
}

/// NCCL connects when a communicator is first used, from a thread of its own.
NcclLog::Side* NcclLog::sender(Rank rank) const {
  const Process& process = *writer_.process;
  if (const auto made = process.being_made.find(writer_.thread); made != process.being_made.end())
    return made->second;
  const auto last = process.last_used.find(writer_.device);
  if (last != process.last_used.end() && last->second->member.key.rank == rank) return last->second;
  for (const auto& [address, side] : process.by_address) {
    if (side->member.key.rank == rank) return side;
  }
  return nullptr;
}

/// Either `Channel 00/24 : 0 1 2 3`, a whole ring, or `Channel 00/0 : 0[0] -> 1[1] via P2P/IPC`.
void NcclLog::read_channel(Scanner& scanner) {
  const auto number = scanner.number<std::size_t>();
  if (!number || *number >= kMostChannels || !scanner.skip_past(":")) return;
  auto rank = scanner.number<Rank>();
  if (!rank) return;
  if (!scanner.skip_group('[', ']')) {
    std::vector<Rank> ring;
    for (; rank; rank = scanner.number<Rank>()) ring.push_back(*rank);
    channel_of(being_made().member, number)->ring = std::move(ring);
    return;
  }
  const auto peer = scanner.take("->") ? scanner.number<Rank>() : std::nullopt;
  scanner.skip_group('[', ']');
  if (!peer || scanner.take("[receive]") || !scanner.skip_past("via")) return;
  if (Side* side = sender(*rank)) {
    side->connections[{*peer, std::string{scanner.rest().substr(0, 64)}}] |= std::uint64_t{1}
                                                                             << *number;
  }
}

/// `[0] 1/-1/-1->0->-1 [1] ...`: the children, the rank itself and its parent.
void NcclLog::read_trees(Scanner& scanner) {
  gpu::Member& member = being_made().member;
  while (scanner.skip_past("[")) {
    gpu::Channel* channel = channel_of(member, scanner.number<std::size_t>());
    if (channel == nullptr) return;
    channel->tree.clear();
    const auto take_neighbour = [&] {
      const int rank = scanner.number<int>().value_or(-1);
      if (rank >= 0) channel->tree.push_back(rank);
    };
    while (scanner.take("]") || scanner.take("/")) take_neighbour();
    if (scanner.take("->") && scanner.number<int>() && scanner.take("->")) take_neighbour();
  }
}

void NcclLog::read_call(std::string_view operation, std::string_view message) {
  Process& process = *writer_.process;
  const auto found =
      process.by_address.find(value_of<std::uint64_t>(message, " comm ").value_or(0));
  const auto count = value_of<std::uint64_t>(message, " count ");
  const auto type = value_of<std::size_t>(message, " datatype ");
  if (found == process.by_address.end() || !count || !type ||
      found->second->calls.size() >= gpu::kMostRows) {
    ++unplaced_calls_;
    return;
  }
  Side& side = *(process.last_used[writer_.device] = found->second);
  const std::uint64_t bytes =
      gpu::whole_buffer(operation, *count * element_size(*type), side.member.size);
  side.calls[{
      .operation = std::string{operation},
      .partner = gpu::has_partner(operation) ? value_of<Rank>(message, " root ").value_or(0) : 0,
      .sizes = size_range(bytes)}] += {1, bytes};
}

/// `AllReduce: 8388608 Bytes -> Algo RING proto SIMPLE channel{Lo..Hi}={0..23}`, from rank 0 alone.
void NcclLog::read_choice(std::string_view operation, Scanner& scanner) const {
  const auto bytes = scanner.number<std::uint64_t>();
  const auto last = writer_.process->last_used.find(writer_.device);
  if (!bytes || !scanner.take("Bytes -> Algo") || last == writer_.process->last_used.end()) return;
  Side& side = *last->second;
  gpu::Calls::Key& choice = side.choices[{
      std::string{operation}, size_range(gpu::whole_buffer(operation, *bytes, side.member.size))}];
  choice.algorithm = scanner.word();
  if (scanner.take("proto")) choice.protocol = scanner.word();
  const int low = scanner.skip_past("={") ? scanner.number<std::uint8_t>().value_or(0) : 0;
  const int high = scanner.take("..") ? scanner.number<std::uint8_t>().value_or(0) : -1;
  choice.channels = std::max(high - low + 1, 0);
}

std::map<std::string, gpu::Activity> NcclLog::finish() {
  std::map<std::string, gpu::Activity> hosts;
  for (Side& side : sides_) {
    if (side.member.size == 0) continue;
    gpu::Activity& activity = hosts[side.host];
    const gpu::Seat seat = side.member.key;
    if (!side.rings_use_nvlink) side.member.nvlink_bandwidth = 0;
    activity.members.push_back(std::move(side.member));
    for (const auto& [way, channels] : side.connections) {
      activity.connections.push_back(
          {{seat, way.first, way.second}, static_cast<std::uint32_t>(std::popcount(channels))});
    }
    for (const auto& [kind, tally] : side.calls) {
      gpu::Calls::Key key = side.choices[{kind.operation, kind.sizes}];
      std::tie(key.seat, key.operation, key.partner, key.sizes) =
          std::tie(seat, kind.operation, kind.partner, kind.sizes);
      activity.calls.push_back({std::move(key), tally});
    }
  }
  return hosts;
}

}  // namespace weft::formats
