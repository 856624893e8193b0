#pragma once

#include <bit>
#include <span>

#include "collectors/mpi/backend/clock.h"
#include "collectors/mpi/backend/library.h"
#include "collectors/mpi/backend/members.h"
#include "collectors/mpi/backend/payload.h"
#include "collectors/mpi/backend/table.h"
#include "collectors/segment/writer.h"

namespace weft::mpi {

/// The ways that bytes pass between two ranks.
enum class Channel : std::uint8_t { kPointToPoint, kCollective, kPut, kGet };

/// Keeps this rank's totals in its segment. Any thread may add to them. What there is no room for
/// is dropped, and the segment says so. Some functions want the caller to hold the lock, so that
/// one serves several entries.
class Ledger {
 public:
  /// Returns the segment's descriptor, which the caller owns, or -1.
  int open(const segment::Header& header);
  /// Takes over the descriptor.
  bool mirror_in(int file) { return writer_.mirror_in(file); }
  bool is_mirrored() const { return writer_.is_mirrored(); }
  void mark_started();
  void mark_alive(Nanoseconds now);
  void mark_finished();

  /// What traffic in Channel::kCollective is. Set it before there is any.
  void set_collective_basis(segment::Basis basis) { collective_basis_ = basis; }
  bool models_collectives() const { return collective_basis_ == segment::Basis::kModelled; }

  static constexpr segment::Offset record_of(Function function) {
    return sizeof(segment::Header) + std::size_t(function) * sizeof(segment::CallRecord);
  }

  /// A record for the calling thread, which it alone writes. Null if there is no memory.
  segment::ThreadRecord* thread_record();
  /// Whether any other thread is inside one of the functions from `first` to `last`.
  bool is_in_progress(Function first, Function last);

  void add_call(const Lock auto& lock, Function function) {
    add_to(lock, writer_.at<segment::CallRecord>(record_of(function)).tally, 0);
  }
  void add_call(const Lock auto& lock, Function function, Bytes bytes) {
    add_to(lock, size_record(function, bytes, false).tally, bytes);
  }
  void add_time(Function function, Payload payload, Nanoseconds time);

  /// For a payload that moves after the call that it belongs to has returned.
  void add_late(const Lock auto& lock, Function function, Bytes bytes) {
    add_to(lock, size_record(function, bytes, true).tally, bytes);
  }

  void add_traffic(const Exclusive& /*held*/, WorldRank peer, Channel channel, Bytes bytes,
                   std::uint64_t messages = 1) {
    if (segment::Tally* tally = find_peer(peer, channel)) writer_.add(*tally, messages, bytes);
  }

  // A tally lasts as long as the process, so a persistent request can keep it. These may give null.
  segment::Tally* peer_tally(WorldRank peer, Channel channel) {
    const Exclusive lock;
    return find_peer(peer, channel);
  }
  /// For collectives like `kind` that have about so many bytes.
  segment::Tally* collective_tally(const segment::CollectiveRecord& kind, Bytes bytes);
  void add_to(const Exclusive& /*held*/, segment::Tally& tally, Bytes bytes) {
    writer_.add(tally, 1, bytes);
  }

  /// There is no mirror, and each of these is one instruction where an atomic store takes three.
  static void add_to(const QuickExclusive& /*held*/, segment::Tally& tally, Bytes bytes) {
    ++tally.count;
    tally.bytes += bytes;
  }

  /// Equal groups share a record, so making and freeing communicators does not fill the segment.
  /// 0 if there is no room.
  segment::Offset group(std::span<const segment::Run> runs);

  /// Null if there is no room.
  segment::VariableRecord* add_variable(std::string_view name, double first_value, bool cumulative);
  void set_variable(segment::VariableRecord& record, double value);
  void add_control(std::string_view name, std::string_view value, std::string_view source);

 private:
  static constexpr std::size_t kChannels = 4;
  static constexpr std::size_t kSizeRanges = 64;
  /// On each channel. Further peers are summed by blocks of ranks, which keeps a rank small in any
  /// job.
  static constexpr std::uint32_t kMostSinglePeers = 4096;
  static constexpr std::uint32_t kMostBlocks = 1024;
  /// Counts peer records from 1. It is short because there is one for each rank of the job.
  using PeerNumber = std::uint16_t;

  void add(std::uint64_t& total, std::uint64_t amount) { writer_.set(total, total + amount); }

  /// The record that a function's last payload went to, and the sizes that belong there.
  struct LatestSize {
    Bytes least = 0;
    Bytes width = 0;
    segment::SizeRecord* record = nullptr;
  };

  /// A branch that is foreseen gives the address at once, where working it out takes 15 cycles.
  segment::SizeRecord& size_record(Function function, Bytes bytes, bool late) {
    LatestSize& latest = latest_sizes_[std::size_t(function)];
    if (bytes - latest.least < latest.width) [[likely]]
      return *latest.record;
    // The same as bit_width(bytes), without a branch for 0.
    const auto range = static_cast<std::uint8_t>(63 ^ __builtin_clzll(2 * bytes + 1));
    segment::Offset& place = sizes_[std::size_t(function)][range];
    if (place == 0) [[unlikely]]
      place = append_size(function, range, late);
    const Bytes least = Bytes{1} << range >> 1;
    latest = {least, (Bytes{1} << range) - least, &writer_.at<segment::SizeRecord>(place)};
    return *latest.record;
  }
  [[gnu::noinline, gnu::cold]] segment::Offset append_size(Function function, std::uint8_t range,
                                                           bool late);

  segment::Tally* find_peer(WorldRank peer, Channel channel) {
    if (peer >= world_size_) return nullptr;
    PeerNumber& number = peers_[std::size_t(channel) * world_size_ + peer];
    if (number == 0) [[unlikely]]
      number = append_peer(peer, channel);
    return number == 0 ? nullptr : &writer_.at<segment::PeerRecord>(peer_records_[number]).tally;
  }
  [[gnu::noinline]] PeerNumber append_peer(WorldRank peer, Channel channel);

  /// Appends a record whose number is not otherwise bounded, unless those have had their share.
  template <typename Record>
  segment::Offset append_limited(const Record& record, std::span<const std::byte> tail = {});

  segment::Writer writer_;
  std::uint32_t world_size_ = 0;
  PeerNumber* peers_ = nullptr;  ///< By channel, then by rank.
  std::array<segment::Offset, kChannels*(kMostSinglePeers + kMostBlocks) + 1> peer_records_{};
  PeerNumber last_peer_ = 0;
  segment::Basis collective_basis_ = segment::Basis::kMeasured;
  std::array<std::uint32_t, kChannels> single_peers_{};
  std::size_t limited_bytes_ = 0;
  Table<PeerNumber> blocks_;            ///< By channel and first rank.
  Table<segment::Offset> groups_;       ///< By a hash of the runs.
  Table<segment::Offset> collectives_;  ///< By everything that tells their records apart.
  std::array<segment::ThreadRecord*, 256> threads_{};
  std::size_t thread_count_ = 0;

  /// By function and range. A function's payloads are all late, or none is.
  std::array<std::array<segment::Offset, kSizeRanges>, kFunctionNames.size()> sizes_{};
  std::array<LatestSize, kFunctionNames.size()> latest_sizes_{};
};

inline constinit Ledger ledger;

}  // namespace weft::mpi
