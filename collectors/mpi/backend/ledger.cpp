#include "collectors/mpi/backend/ledger.h"

#include "collectors/mpi/backend/hash.h"

namespace weft::mpi {

using namespace segment;

namespace {

/// For groups, collectives and variables.
constexpr std::size_t kLimitedBytes = 1 << 20;
/// Only the pages that hold records take memory.
constexpr std::uint32_t kSegmentSize = 3 << 20;

}  // namespace

int Ledger::open(const Header& header) {
  // So calls, sizes, peers and threads always have room.
  static_assert(
      sizeof(Header) + kLimitedBytes + sizeof threads_ / sizeof(void*) * sizeof(ThreadRecord) +
          kFunctionNames.size() * (sizeof(CallRecord) + kSizeRanges * sizeof(SizeRecord)) +
          kChannels * (kMostSinglePeers + kMostBlocks) * sizeof(PeerRecord) <=
      kSegmentSize);
  peers_ = static_cast<PeerNumber*>(
      std::calloc(kChannels * header.identity.world_size, sizeof(PeerNumber)));
  const int file = peers_ == nullptr ? -1 : writer_.create(header, kSegmentSize);
  if (file < 0) return -1;
  world_size_ = header.identity.world_size;
  for (const char* name : kFunctionNames) {
    CallRecord record{};
    set_text(record.function, name);
    writer_.append(record);
  }
  return file;
}

void Ledger::mark_started() { writer_.set(writer_.header().started_ns, exact_now()); }

void Ledger::mark_alive(Nanoseconds now) {
  const Exclusive lock;
  Header& header = writer_.header();
  if (header.finished == 0) writer_.set(header.seen_ns, now);
}

void Ledger::mark_finished() {
  mark_alive(exact_now());
  const Exclusive lock;
  writer_.set(writer_.header().finished, std::uint32_t{1});
}

ThreadRecord* Ledger::thread_record() {
  const Exclusive lock;
  if (!threaded && thread_count_ > 0) return threads_[0];
  if (thread_count_ == threads_.size())
    return static_cast<ThreadRecord*>(std::calloc(1, sizeof(ThreadRecord)));
  return threads_[thread_count_++] = &writer_.at<ThreadRecord>(writer_.append(ThreadRecord{}));
}

bool Ledger::is_in_progress(Function first, Function last) {
  const Exclusive lock;
  return std::ranges::any_of(std::span{threads_.data(), thread_count_}, [&](ThreadRecord* thread) {
    const Offset call = load(thread->call);
    return call >= record_of(first) && call <= record_of(last);
  });
}

void Ledger::add_time(Function function, Payload payload, Nanoseconds time) {
  if (time <= 0) return;
  const Exclusive lock;
  add(payload == kNoPayload ? writer_.at<CallRecord>(record_of(function)).nanoseconds
                            : size_record(function, payload, false).nanoseconds,
      time);
}

Offset Ledger::append_size(Function function, std::uint8_t range, bool late) {
  return writer_.append(SizeRecord{.call = record_of(function), .range = range, .late = late});
}

Ledger::PeerNumber Ledger::append_peer(WorldRank peer, Channel channel) {
  constexpr std::array kTraffic{Traffic::kPointToPoint, Traffic::kCollective, Traffic::kRma,
                                Traffic::kRma};
  PeerRecord record{.peer = peer,
                    .traffic = kTraffic[std::size_t(channel)],
                    .basis = channel == Channel::kCollective ? collective_basis_ : Basis::kMeasured,
                    .fetched = channel == Channel::kGet};
  if (single_peers_[std::size_t(channel)] < kMostSinglePeers) {
    ++single_peers_[std::size_t(channel)];
  } else {
    record.span_bits = std::bit_width((world_size_ - 1) / kMostBlocks);
    record.peer = peer >> record.span_bits << record.span_bits;
    const std::uint64_t key = (std::uint64_t(channel) + 1) << 32 | record.peer;
    if (const PeerNumber* block = blocks_.find(key)) return *block;
    if (!blocks_.put(key, PeerNumber(last_peer_ + 1))) return 0;
  }
  peer_records_[++last_peer_] = writer_.append(record);
  return last_peer_;
}

template <typename Record>
Offset Ledger::append_limited(const Record& record, std::span<const std::byte> tail) {
  const std::size_t size = sizeof record + tail.size() + kAlignment;
  if (size > kLimitedBytes - limited_bytes_) {
    add(writer_.header().dropped, 1);
    return 0;
  }
  limited_bytes_ += size;
  return writer_.append(record, tail);
}

Offset Ledger::group(std::span<const Run> runs) {
  const std::uint64_t key = hash(std::as_bytes(runs)) | 1;
  const Exclusive lock;
  if (const Offset* known = groups_.find(key)) {
    const std::span stored{&writer_.at<const Run>(*known + sizeof(GroupRecord)),
                           writer_.at<GroupRecord>(*known).runs};
    if (std::ranges::equal(stored, runs)) return *known;
  }
  const Offset offset = append_limited(GroupRecord{.runs = static_cast<std::uint32_t>(runs.size())},
                                       std::as_bytes(runs));
  if (offset != 0) groups_.put(key, offset);
  return offset;
}

Tally* Ledger::collective_tally(const CollectiveRecord& kind, Bytes bytes) {
  // Libraries choose an algorithm by size, so sizes are kept apart.
  static_assert(kSegmentSize <= 1 << 22);
  const std::uint64_t key =
      std::uint64_t{kind.root} << 36 | std::uint64_t(std::bit_width(bytes)) << 28 |
      std::uint64_t(kind.operation) << 23 | kind.non_blocking << 22 | kind.group;
  const Exclusive lock;
  const Offset* known = collectives_.find(key);
  const Offset offset = known != nullptr ? *known : append_limited(kind);
  if (offset == 0) return nullptr;
  if (known == nullptr) collectives_.put(key, offset);
  return &writer_.at<CollectiveRecord>(offset).tally;
}

VariableRecord* Ledger::add_variable(std::string_view name, double first_value, bool cumulative) {
  VariableRecord record{.value = first_value, .peak = first_value, .cumulative = cumulative};
  set_text(record.name, name);
  const Exclusive lock;
  const Offset offset = append_limited(record);
  return offset == 0 ? nullptr : &writer_.at<VariableRecord>(offset);
}

void Ledger::set_variable(VariableRecord& record, double value) {
  const Exclusive lock;
  writer_.set(record.peak, std::max(record.peak, value));
  writer_.set(record.value, value);
}

void Ledger::add_control(std::string_view name, std::string_view value, std::string_view source) {
  ControlRecord record{};
  set_text(record.name, name);
  set_text(record.value, value);
  set_text(record.source, source);
  const Exclusive lock;
  append_limited(record);
}

}  // namespace weft::mpi
