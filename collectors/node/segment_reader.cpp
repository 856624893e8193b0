#include "collectors/node/segment_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "model/text.h"

namespace weft::node {
namespace {

using segment::load;

/// Names end up in the database and on screen, so one rank may bring only so many.
constexpr std::size_t kMostNames = 1024;

static_assert(int(segment::Operation::kScan) == int(Collective::kScan) &&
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
    throw BadSegment(fmt::format("its version is {} and this weft-node reads {}", header.version,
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
          .started = from_unix_ms(claimed.started_unix_ms)};
}

/// Brings `reported` up to date and returns by how much. A total that went back adds nothing.
std::uint64_t advance(std::uint64_t& reported, const std::uint64_t& live) {
  const std::uint64_t total = std::min<std::uint64_t>(load(live), INT64_MAX);
  const std::uint64_t before = std::exchange(reported, std::max(reported, total));
  return reported - before;
}

std::chrono::nanoseconds advance(std::chrono::nanoseconds& reported, const std::uint64_t& live) {
  auto count = static_cast<std::uint64_t>(reported.count());
  const std::chrono::nanoseconds increase{advance(count, live)};
  reported += increase;
  return increase;
}

}  // namespace

SegmentReader::SegmentReader(int file, std::shared_ptr<Allowance> allowance)
    : segment_(file),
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

RankActivity SegmentReader::collect() {
  follow_new_records();
  RankActivity activity{.rank = identity_.rank};
  for (auto& [live, reported] : calls_) {
    const std::uint64_t count = advance(reported.count, live->tally.count);
    const std::uint64_t bytes = advance(reported.bytes, live->tally.bytes);
    const auto time = advance(reported.time, live->nanoseconds);
    if (count != 0 || bytes != 0 || time.count() != 0) {
      activity.calls.push_back({reported.function, count, bytes, time});
    }
  }
  for (auto& [live, reported] : peers_) {
    const std::uint64_t messages = advance(reported.messages, live->tally.count);
    const std::uint64_t bytes = advance(reported.bytes, live->tally.bytes);
    if (messages != 0 || bytes != 0) {
      activity.peers.push_back({reported.peer, reported.kind, reported.basis, bytes, messages});
    }
  }
  for (auto& [live, reported] : collectives_) {
    const std::uint64_t calls = advance(reported.calls, live->tally.count);
    const std::uint64_t bytes = advance(reported.bytes, live->tally.bytes);
    if (calls != 0 || bytes != 0) {
      activity.collectives.push_back(
          {reported.group, reported.operation, reported.root, calls, bytes});
    }
  }
  for (const auto& [live, name] : variables_) {
    const double value = load(live->value);
    const double peak = load(live->peak);
    if (std::isfinite(value) && std::isfinite(peak))
      activity.variables.push_back({name, value, peak});
  }
  return activity;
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
  as(&SegmentReader::follow_peer);
  as(&SegmentReader::follow_group);
  as(&SegmentReader::follow_collective);
  as(&SegmentReader::follow_variable);
}

void SegmentReader::follow_call(const segment::CallRecord& record) {
  require(calls_.size() < kMostNames, "it names too many functions");
  calls_.push_back({&segment_.at<segment::CallRecord>(next_), {.function = text(record.function)}});
}

void SegmentReader::follow_peer(const segment::PeerRecord& record) {
  if (record.traffic > segment::Traffic::kRma || record.basis > segment::Basis::kModelled) return;
  require(record.peer < identity_.world_size, "a peer is not in its launch");
  peers_.push_back({&segment_.at<segment::PeerRecord>(next_),
                    {record.peer, TrafficKind(record.traffic), Basis(record.basis)}});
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
  if (record.operation > segment::Operation::kScan) return;
  const auto group = groups_.find(record.group);
  require(group != groups_.end(), "a collective has no group");
  charge(group->second.size() * sizeof(RankRun));
  require(record.root < group_size(group->second), "a collective's root is not in its group");
  collectives_.push_back({&segment_.at<segment::CollectiveRecord>(next_),
                          {group->second, Collective(record.operation), record.root}});
}

void SegmentReader::follow_variable(const segment::VariableRecord& record) {
  require(variables_.size() < kMostNames, "it names too many variables");
  variables_.push_back({&segment_.at<segment::VariableRecord>(next_), text(record.name)});
}

void SegmentReader::charge(std::size_t bytes) {
  require(allowance_.draw(bytes), "it needs more memory than its user is allowed");
}

}  // namespace weft::node
