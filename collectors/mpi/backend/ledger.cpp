#include "collectors/mpi/backend/ledger.h"

#include "collectors/mpi/backend/hash.h"

namespace weft::mpi {

using namespace segment;

int Ledger::open(const Identity& identity) {
  constexpr std::size_t kRoomBesidesPeers = 2 << 20;
  const std::size_t places = kKindsOfTraffic * identity.world_size;
  peers_ = static_cast<Offset*>(std::calloc(places, sizeof(Offset)));
  if (peers_ == nullptr) return -1;
  const std::size_t wanted = kRoomBesidesPeers + places * sizeof(PeerRecord);
  const int file = writer_.create(identity, std::min<std::size_t>(wanted, kLargestSegment));
  if (file < 0) return -1;

  world_size_ = identity.world_size;
  calls_ = &writer_.at<CallRecord>(writer_.header().end);
  for (const char* name : kFunctionNames) {
    CallRecord record{};
    set_text(record.function, name);
    writer_.append(record);
  }
  return file;
}

Offset Ledger::append_peer(WorldRank peer, Traffic traffic) {
  const Exclusive lock;
  Offset& place = peer_place(peer, traffic);
  if (place == 0) {
    const Basis basis = traffic == Traffic::kCollective ? Basis::kModelled : Basis::kMeasured;
    store(place, writer_.append(PeerRecord{.peer = peer, .traffic = traffic, .basis = basis}));
  }
  return place;
}

Offset Ledger::group(std::span<const Run> runs) {
  const std::uint64_t key = hash(std::as_bytes(runs)) | 1;
  const Exclusive lock;
  if (const Offset* known = groups_.find(key)) {
    const std::span stored{&writer_.at<const Run>(*known + sizeof(GroupRecord)),
                           writer_.at<GroupRecord>(*known).runs};
    if (std::ranges::equal(stored, runs)) return *known;
  }
  const Offset offset = writer_.append(GroupRecord{.runs = static_cast<std::uint32_t>(runs.size())},
                                       std::as_bytes(runs));
  if (offset != 0) groups_.put(key, offset);
  return offset;
}

void Ledger::add_collective(Offset group, Operation operation, std::uint32_t root,
                            std::uint64_t bytes) {
  static_assert(kLargestSegment <= 1 << 24);
  const std::uint64_t key = std::uint64_t{root} << 32 | std::uint64_t(operation) << 24 | group;
  const Exclusive lock;
  const Offset* known = collectives_.find(key);
  const Offset offset =
      known != nullptr
          ? *known
          : writer_.append(CollectiveRecord{.group = group, .root = root, .operation = operation});
  if (offset == 0) return;
  if (known == nullptr) collectives_.put(key, offset);
  count(writer_.at<CollectiveRecord>(offset).tally, bytes);
}

VariableRecord* Ledger::add_variable(std::string_view name, double first_value) {
  VariableRecord record{.value = first_value, .peak = first_value};
  set_text(record.name, name);
  const Exclusive lock;
  const Offset offset = writer_.append(record);
  return offset == 0 ? nullptr : &writer_.at<VariableRecord>(offset);
}

}  // namespace weft::mpi
