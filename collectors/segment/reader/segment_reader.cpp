#include "collectors/segment/reader/segment_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "model/text.h"

namespace weft::reader {
namespace {

using segment::load;

/// Names end up in the database and on screen, so one rank may bring only so many.
constexpr std::size_t kMostNames = 1024;
/// Longer than any job, and so short that no sum of such times overflows.
constexpr std::chrono::nanoseconds kLongestTime = std::chrono::days{10 * 365};

static_assert(int(segment::Operation::kReduceScatterBlock) == int(kLastCollective) &&
              int(segment::Traffic::kRma) == int(TrafficKind::kRma) &&
              int(segment::Basis::kModelled) == int(Basis::kModelled));

void require(bool condition, const char* complaint) {
  if (!condition) throw BadSegment(complaint);
}

template <std::size_t kSize>
std::string text(const segment::Text<kSize>& field) {
  return valid_text({field.begin(), std::ranges::find(field, '\0')});
}

RankIdentity read_identity(const segment::Header& header) {
  require(header.magic == segment::kMagic, "it is not one of Weft's");
  if (header.version != segment::kVersion) {
    throw BadSegment(fmt::format("its version is {} and this release reads {}", header.version,
                                 segment::kVersion));
  }
  require(header.first_record >= sizeof header, "its records overlap its header");
  const segment::Identity& claimed = header.identity;
  require(claimed.job[0] != '\0', "it names no job");
  require(claimed.world_size <= kMostRanks, "its launch has too many ranks");
  require(claimed.rank < claimed.world_size, "its rank is not in its launch");
  return {.job = {text(claimed.cluster), text(claimed.job), claimed.attempt},
          .step = text(claimed.step),
          .program = text(claimed.program),
          .library = text(claimed.library),
          .rank = claimed.rank,
          .world_size = claimed.world_size,
          .started = from_unix_ms(claimed.started_unix_ms),
          .host = text(header.host),
          .user = text(header.user)};
}

/// Brings `reported` up to date and returns by how much. A total that went back adds nothing.
std::uint64_t advance(std::uint64_t& reported, const std::uint64_t& live) {
  const std::uint64_t total = std::min<std::uint64_t>(load(live), INT64_MAX);
  const std::uint64_t before = std::exchange(reported, std::max(reported, total));
  return reported - before;
}

std::chrono::nanoseconds advance(std::chrono::nanoseconds& reported,
                                 std::chrono::nanoseconds total) {
  const auto before = std::exchange(reported, std::max(reported, total));
  return reported - before;
}

std::chrono::nanoseconds time_in(const std::uint64_t& live) {
  return std::chrono::nanoseconds(std::min<std::uint64_t>(load(live), kLongestTime.count()));
}

void add_time(std::chrono::nanoseconds& total, std::chrono::nanoseconds more) {
  total = std::min(total + more, kLongestTime);
}

Moment moment_in(const std::int64_t& live) {
  return Moment{std::chrono::nanoseconds{std::max<std::int64_t>(load(live), 0)}};
}

std::chrono::nanoseconds time_between(Moment from, Moment to) {
  return from == Moment{} || to < from ? std::chrono::nanoseconds{}
                                       : std::min(to - from, kLongestTime);
}

}  // namespace

SegmentReader::SegmentReader(SegmentView segment, std::shared_ptr<Allowance> allowance)
    : segment_(segment),
      header_(segment_.at<segment::Header>(0)),
      allowance_(segment::kLargestSegment, std::move(allowance)) {
  const auto header = segment_.copy<segment::Header>(0);
  identity_ = read_identity(header);
  next_ = header.first_record;
  // Even an empty segment takes a mapping, and there is a limit to those.
  constexpr std::size_t kCostOfMapping = 32 << 10;
  charge(kCostOfMapping);
}

bool SegmentReader::finished() const { return load(header_.finished) != 0; }

Moment SegmentReader::last_seen() const { return moment_in(header_.seen_ns); }

RankActivity SegmentReader::collect(Moment now) {
  follow_new_records();
  RankActivity activity{.rank = identity_.rank, .has_gaps = !trouble_.empty()};
  activity.elapsed = advance(elapsed_, time_between(moment_in(header_.started_ns),
                                                    finished() ? std::min(now, last_seen()) : now));
  collect_calls(activity, now);
  collect_traffic(activity);
  for (auto [live, variable] : variables_) {
    variable.value = load(live->value);
    variable.peak = load(live->peak);
    if (std::isfinite(variable.value) && std::isfinite(variable.peak))
      activity.variables.push_back(std::move(variable));
  }
  return activity;
}

void SegmentReader::collect_calls(RankActivity& activity, Moment now) {
  for (auto& [offset, function] : functions_) {
    auto& [live, reported, sizes] = function;
    CallTotals more{.count = advance(reported.count, live->tally.count),
                    .bytes = advance(reported.bytes, live->tally.bytes)};
    std::chrono::nanoseconds time = time_in(live->nanoseconds);
    for (Size& size : sizes) {
      const SizeTotals increase{size.reported.range,
                                advance(size.reported.count, size.live->tally.count),
                                advance(size.reported.bytes, size.live->tally.bytes),
                                advance(size.reported.time, time_in(size.live->nanoseconds))};
      add_time(time, size.reported.time);
      if (increase == SizeTotals{increase.range}) continue;
      more.count += size.is_late ? 0 : increase.count;
      more.bytes += increase.bytes;
      more.sizes.push_back(increase);
    }
    // After the totals: a call that ends in between is then left for next time, not counted twice.
    for (const segment::ThreadRecord* thread : threads_) {
      if (load(thread->call) == offset)
        add_time(time, std::min(time_between(moment_in(thread->since_ns), now), elapsed_));
    }
    more.time = advance(reported.time, time);
    if (more == CallTotals{}) continue;
    more.function = reported.function;
    activity.calls.push_back(std::move(more));
  }
}

void SegmentReader::collect_traffic(RankActivity& activity) {
  for (auto& [live, reported] : peers_) {
    const std::uint64_t messages = advance(reported.messages, live->tally.count);
    const std::uint64_t bytes = advance(reported.bytes, live->tally.bytes);
    if (messages != 0 || bytes != 0) {
      activity.peers.push_back({reported.peer, reported.kind, reported.basis, bytes, messages,
                                reported.span, reported.fetched});
    }
  }
  for (auto& [live, reported] : collectives_) {
    const std::uint64_t calls = advance(reported.calls, live->tally.count);
    const std::uint64_t bytes = advance(reported.bytes, live->tally.bytes);
    if (calls != 0 || bytes != 0) {
      activity.collectives.push_back(
          {reported.group, reported.operation, reported.root, calls, bytes, reported.non_blocking});
    }
  }
}

/// After a bad record nothing can be trusted to be where it seems, but the earlier ones still can.
void SegmentReader::follow_new_records() try {
  if (given_up_) return;
  if (load(header_.dropped) != 0) trouble_ = "it is full";
  const std::size_t end = load(header_.end);
  while (next_ < end) {
    const auto head = segment_.copy<segment::RecordHead>(next_);
    require(head.size >= sizeof head && head.size % segment::kAlignment == 0 &&
                head.size <= end - next_,
            "a record has an impossible size");
    charge(head.size);
    follow(head);
    next_ += head.size;
  }
} catch (const BadSegment& cause) {
  given_up_ = true;
  trouble_ = cause.what();
}

void SegmentReader::follow(segment::RecordHead head) {
  const auto as = [&]<typename Record>(void (SegmentReader::*follow_kind)(const Record&)) {
    if (head.kind != Record::kKind) return;
    require(head.size >= sizeof(Record), "a record is too short for its kind");
    auto record = segment_.copy<Record>(next_);
    record.head = head;
    (this->*follow_kind)(record);
  };
  // Kinds and enumeration values that a later agent adds are passed over.
  as(&SegmentReader::follow_call);
  as(&SegmentReader::follow_size);
  as(&SegmentReader::follow_thread);
  as(&SegmentReader::follow_control);
  as(&SegmentReader::follow_peer);
  as(&SegmentReader::follow_group);
  as(&SegmentReader::follow_collective);
  as(&SegmentReader::follow_variable);
}

void SegmentReader::follow_call(const segment::CallRecord& record) {
  require(functions_.size() < kMostNames, "it names too many functions");
  functions_[next_] = {&segment_.at<segment::CallRecord>(next_),
                       {.function = text(record.function)}};
}

void SegmentReader::follow_size(const segment::SizeRecord& record) {
  const auto function = functions_.find(record.call);
  require(function != functions_.end(), "a range of sizes has no function");
  std::vector<Size>& sizes = function->second.sizes;
  const auto place = std::ranges::lower_bound(sizes, record.range, {},
                                              [](const Size& size) { return size.reported.range; });
  require(record.range <= kLastSizeRange &&
              (place == sizes.end() || place->reported.range != record.range),
          "a range of sizes is impossible or comes twice");
  sizes.insert(place, {&segment_.at<segment::SizeRecord>(next_), {record.range}, record.late != 0});
}

void SegmentReader::follow_thread(const segment::ThreadRecord& /*record*/) {
  constexpr std::size_t kMostThreads = 256;
  require(threads_.size() < kMostThreads, "it has too many threads");
  // Each is looked at for every function.
  charge(kMostNames);
  threads_.push_back(&segment_.at<segment::ThreadRecord>(next_));
}

void SegmentReader::follow_control(const segment::ControlRecord& record) {
  require(++control_count_ <= kMostNames, "it names too many control variables");
  controls_.push_back({text(record.name), text(record.value), text(record.source)});
}

void SegmentReader::follow_peer(const segment::PeerRecord& record) {
  if (record.traffic > segment::Traffic::kRma || record.basis > segment::Basis::kModelled) return;
  require(record.peer < identity_.world_size && record.span_bits < 32,
          "a peer is not in its launch");
  const std::uint32_t span = std::min(1U << record.span_bits, identity_.world_size - record.peer);
  peers_.push_back({&segment_.at<segment::PeerRecord>(next_),
                    {record.peer, TrafficKind(record.traffic), Basis(record.basis), 0, 0, span,
                     record.fetched != 0}});
}

void SegmentReader::follow_group(const segment::GroupRecord& record) {
  require(record.runs <= (record.head.size - sizeof record) / sizeof(segment::Run),
          "a group is longer than its record");
  RankGroup group;
  for (std::size_t i = 0; i < record.runs; ++i) {
    const auto run = segment_.copy<segment::Run>(next_ + sizeof record + i * sizeof(segment::Run));
    require(run.count > 0 && run.count <= identity_.world_size, "a run has an impossible length");
    const std::int64_t last = run.first + std::int64_t{run.stride} * (run.count - 1);
    require(run.first < identity_.world_size && last >= 0 && last < identity_.world_size,
            "a group's member is not in its launch");
    group.push_back({run.first, run.count, run.stride});
  }
  require(group_size(group) <= identity_.world_size, "a group is larger than its launch");
  groups_.emplace(next_, std::move(group));
}

void SegmentReader::follow_collective(const segment::CollectiveRecord& record) {
  if (Collective(record.operation) > kLastCollective) return;
  const auto group = groups_.find(record.group);
  require(group != groups_.end(), "a collective has no group");
  charge(group->second.size() * sizeof(RankRun));
  require(record.root < group_size(group->second), "a collective's root is not in its group");
  collectives_.push_back(
      {&segment_.at<segment::CollectiveRecord>(next_),
       {group->second, Collective(record.operation), record.root, 0, 0, record.non_blocking != 0}});
}

void SegmentReader::follow_variable(const segment::VariableRecord& record) {
  require(variables_.size() < kMostNames, "it names too many variables");
  variables_.push_back({&segment_.at<segment::VariableRecord>(next_),
                        {.name = text(record.name), .cumulative = record.cumulative != 0}});
}

void SegmentReader::charge(std::size_t bytes) {
  require(allowance_.draw(bytes), "it needs more memory than its user is allowed");
}

}  // namespace weft::reader
