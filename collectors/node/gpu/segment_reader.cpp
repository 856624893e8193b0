#include "collectors/node/gpu/segment_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.h"

namespace weft::node {
namespace {

using namespace segment::gpu;
using segment::load;

static_assert(kCells == gpu::kCells && int(Stage::kSampled) == int(gpu::Stage::kSampled));

void require(bool condition, const char* complaint) {
  if (!condition) throw BadSegment(complaint);
}

template <std::size_t kSize>
std::string text(const segment::Text<kSize>& field) {
  return valid_text({field.begin(), std::ranges::find(field, '\0')});
}

/// Brings `reported` up to date and returns by how much. A total that went back adds nothing.
std::uint64_t advance(std::uint64_t& reported, const std::uint64_t& live) {
  const std::uint64_t before = reported;
  reported = std::clamp<std::uint64_t>(load(live), before, INT64_MAX);
  return reported - before;
}

gpu::Tally advance(segment::Tally& reported, const segment::Tally& live) {
  return {advance(reported.count, live.count), advance(reported.bytes, live.bytes)};
}

std::string uuid_text(std::span<const std::uint8_t> uuid) {
  const auto hex = [&](std::size_t from, std::size_t count) {
    return fmt::join(uuid.subspan(from, count), "");
  };
  return fmt::format("GPU-{:02x}-{:02x}-{:02x}-{:02x}-{:02x}", hex(0, 4), hex(4, 2), hex(6, 2),
                     hex(8, 2), hex(10, 6));
}

}  // namespace

bool GpuSegmentReader::recognises(int file) {
  return MappedSegment{file}.view().copy<std::uint64_t>(0) == kMagic;
}

GpuSegmentReader::GpuSegmentReader(int file, std::uint32_t pid,
                                   std::shared_ptr<reader::Allowance> allowance, GpuNumbers numbers)
    : mapping_(file),
      segment_(mapping_.view()),
      allowance_(SIZE_MAX, std::move(allowance)),
      numbers_(std::move(numbers)),
      pid_(pid) {
  const auto header = segment_.copy<segment::Header>(0);
  const segment::Identity& claimed = header.identity;
  require(header.version == segment::kVersion,
          "its version is not the one that this release reads");
  require(claimed.job[0] != '\0', "it names no job");
  // Even an empty segment takes a mapping, and there is a limit to those.
  require(allowance_.draw(32 << 10), "its user has too many segments");
  job_ = {text(claimed.cluster), text(claimed.job), claimed.attempt};
  program_ = text(claimed.program);
  started_ = from_unix_ms(claimed.started_unix_ms);
  if (text(claimed.library) == kCuptiAgent) source_ = gpu::Source::kCupti;
  next_ = header.first_record;
}

bool GpuSegmentReader::finished() const {
  return load(segment_.at<segment::Header>(0).finished) != 0;
}

template <typename Record>
Record GpuSegmentReader::record_at(segment::Offset offset) const {
  const auto record = segment_.copy<Record>(offset);
  require(record.head.kind == Record::kKind, "a record refers to one of another kind");
  return record;
}

gpu::Memory GpuSegmentReader::memory_at(segment::Offset device) const {
  if (device == 0) return gpu::kHostMemory;
  const auto record = record_at<DeviceRecord>(device);
  return numbers_(uuid_text(record.uuid)).value_or(std::max(record.number, 0));
}

gpu::Site GpuSegmentReader::site_at(segment::Offset site) const {
  if (site == 0) return {};
  const auto record = record_at<SiteRecord>(site);
  return {text(record.file), record.line, text(record.function), text(record.callers)};
}

void GpuSegmentReader::follow_new_records() {
  // What a row may take in a report, with the text of its sites.
  constexpr std::size_t kCostOfRow = 512;
  const segment::Offset end = load(segment_.at<segment::Header>(0).end);
  while (next_ < end) {
    const auto [kind, size] = segment_.copy<segment::RecordHead>(next_);
    require(size >= sizeof(segment::RecordHead) && size <= end - next_, "a record's size is wrong");
    require(allowance_.draw(kind == TransfersRecord::kKind ? 6 * kCostOfRow : kCostOfRow),
            "its user has too many records");
    if (kind == CommunicatorRecord::kKind) communicators_.push_back(next_);
    if (kind == CallsRecord::kKind || kind == NetworkRecord::kKind ||
        kind == TransfersRecord::kKind) {
      followed_.push_back({next_, kind});
    }
    next_ += size;
  }
}

void GpuSegmentReader::collect_members(gpu::Activity& activity, RankState state) {
  activity.members.push_back({.key = {gpu::kNoCommunicator, pid_}, .state = state});
  for (const segment::Offset offset : communicators_) {
    const auto record = record_at<CommunicatorRecord>(offset);
    require(record.size <= kMostRanks && record.key.rank < record.size,
            "a rank is not in its communicator");
    const gpu::Seat seat{record.key.id, static_cast<Rank>(record.key.rank)};
    gpu::Member member{.key = seat,
                       .state = state,
                       .pid = pid_,
                       .name = text(record.name),
                       .size = record.size,
                       .hosts = record.hosts};
    if (record.device != 0) member.gpu = memory_at(record.device);
    activity.members.push_back(std::move(member));
    if (record.uses_sockets != 0)
      activity.connections.push_back({{seat, std::nullopt, "NET/Socket"}});
  }
}

void GpuSegmentReader::collect_calls(gpu::Activity& activity, Followed& followed) const {
  const auto& live = segment_.at<CallsRecord>(followed.offset);
  const gpu::Tally tally = advance(followed.tally, live.tally);
  const gpu::Tally timings = advance(followed.timings, live.timings);
  if (tally == gpu::Tally{} && timings == gpu::Tally{}) return;
  const CallsRecord::Key key = record_at<CallsRecord>(followed.offset).key;
  const auto communicator = record_at<CommunicatorRecord>(key.communicator).key;
  require(key.stage <= Stage::kSampled, "a call's stage is unknown");
  activity.calls.push_back({{{communicator.id, static_cast<Rank>(communicator.rank)},
                             text(key.operation),
                             key.partner,
                             key.sizes,
                             static_cast<gpu::Stage>(key.stage),
                             text(key.algorithm),
                             text(key.protocol),
                             key.channels,
                             site_at(key.site)},
                            tally,
                            timings.count,
                            timings.bytes});
}

void GpuSegmentReader::collect_network(gpu::Activity& activity, Followed& followed) const {
  const gpu::Tally tally =
      advance(followed.tally, segment_.at<NetworkRecord>(followed.offset).tally);
  if (tally == gpu::Tally{}) return;
  const auto [tag, rank, peer] = record_at<NetworkRecord>(followed.offset).key;
  activity.network.push_back({{{tag, rank}, peer}, tally});
}

void GpuSegmentReader::collect_transfers(gpu::Activity& activity, Followed& followed) const {
  const auto& live = segment_.at<TransfersRecord>(followed.offset);
  gpu::Transfers row{.tally = advance(followed.tally, live.tally)};
  if (row.tally == gpu::Tally{}) return;
  const TransfersRecord::Key key = record_at<TransfersRecord>(followed.offset).key;
  row.key = {memory_at(key.from), memory_at(key.to),
             key.migrated != 0 ? gpu::Mechanism::kUnifiedMemory : gpu::Mechanism::kCopy,
             site_at(key.site)};
  if (key.object != 0) {
    const auto [size, device, site] = record_at<ObjectRecord>(key.object).key;
    row.key.object = {device == 0 ? "managed" : "", memory_at(device), size, site_at(site)};
    followed.cells.resize(kCells);
    for (std::size_t i = 0; i < kCells; ++i)
      row.cells.push_back(advance(followed.cells[i], live.cells[i]));
  }
  activity.transfers.push_back(std::move(row));
}

void GpuSegmentReader::collect(gpu::Activity& activity, RankState state) {
  const auto succeeds = [&](auto step) {
    try {
      step();
      return true;
    } catch (const BadSegment&) {
      ++activity.dropped;
      return false;
    }
  };
  is_stuck_ = is_stuck_ || !succeeds([&] { follow_new_records(); });
  if (!succeeds([&] { collect_members(activity, state); })) communicators_.clear();
  for (Followed& followed : followed_) {
    const bool is_sound = succeeds([&] {
      if (followed.kind == CallsRecord::kKind) collect_calls(activity, followed);
      if (followed.kind == NetworkRecord::kKind) collect_network(activity, followed);
      if (followed.kind == TransfersRecord::kKind) collect_transfers(activity, followed);
    });
    if (!is_sound) followed.kind = {};
  }
  activity.dropped += advance(dropped_, segment_.at<segment::Header>(0).dropped);
}

}  // namespace weft::node
