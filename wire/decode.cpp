#include <batch_generated.h>
#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <limits>

#include "model/gpu/packing.h"
#include "model/text.h"
#include "runtime/compression.h"
#include "wire/codec.h"

namespace weft::wire {
namespace {

void require(bool condition, const char* complaint) {
  if (!condition) throw BadBatch(complaint);
}

/// Many offsets may lead to one table or text, so a batch's size does not bound that of its
/// records.
constexpr std::size_t kMostDecodedBytes = std::size_t{512} << 20;
thread_local std::size_t room = 0;  ///< What is left of that, for the batch being decoded.

void take_room(std::size_t bytes) {
  require(bytes <= room, "the records of one request may take 512 MiB of memory");
  room -= bytes;
}

std::string name(const flatbuffers::String* field) {
  constexpr std::size_t kLongestName = 512;
  if (field == nullptr) return {};
  std::string text = valid_text(field->string_view().substr(0, kLongestName));
  take_room(text.size());
  return text;
}

std::string fabric_name(const flatbuffers::String* field) {
  std::string fabric = name(field);
  if (!is_fabric_name(fabric)) {
    throw BadBatch(fmt::format("the fabric name '{}' is not {}", fabric, kFabricNameRule));
  }
  return fabric;
}

Time time(std::int64_t ms) {
  require(ms >= 0 && ms <= unix_ms(kLatestTime), "a time lies outside the years 1970 to 9999");
  return from_unix_ms(ms);
}

template <typename Enum>
Enum enumerator(std::uint8_t value, Enum last) {
  if (value > std::uint8_t(last))
    throw BatchFromNewerSender("it uses an unknown enumeration value");
  return static_cast<Enum>(value);
}

template <typename T>
std::optional<T> optional_field(const flatbuffers::Optional<T>& field) {
  return field ? std::optional<T>{*field} : std::nullopt;
}

/// FlatBuffers' verifier checks the alignment of a vector's length, but not that of its elements.
template <typename Element>
std::size_t checked_size(const flatbuffers::Vector<Element>* field) {
  if (field == nullptr || field->size() == 0) return 0;
  const auto address = reinterpret_cast<std::uintptr_t>(field->Data());
  require(address % alignof(std::remove_pointer_t<Element>) == 0, "a list is misaligned");
  return field->size();
}

/// An absent vector is an empty one.
template <typename Element, typename Read>
auto read_all(const flatbuffers::Vector<Element>* field, Read read) {
  std::vector<decltype(read(field->Get(0)))> items;
  if (field == nullptr) return items;
  take_room(checked_size(field) * sizeof items[0]);
  items.reserve(field->size());
  for (const auto element : *field) items.push_back(read(element));
  return items;
}

Port read_port(const schema::Port* in) {
  return {.number = in->number(),
          .guid = {in->guid()},
          .lid = in->lid(),
          .lmc = in->lmc(),
          .rate = {in->lanes(), static_cast<LinkSpeed>(in->speed())},
          .peer = {{in->peer_guid()}, in->peer_number()},
          .possible = {in->possible_lanes(), static_cast<LinkSpeed>(in->possible_speed())}};
}

Node read_node(const schema::Node* in) {
  return {.guid = {in->guid()},
          .system_guid = {in->system_guid()},
          .kind = enumerator(in->kind(), NodeKind::kAggregation),
          .description = name(in->description()),
          .vendor_id = in->vendor_id(),
          .device_id = in->device_id(),
          .port_count = in->port_count(),
          .tick = optional_field(in->tick()),
          .ports = read_all(in->ports(), read_port)};
}

TopologyRecord read_topology(const schema::Topology& in) try {
  std::optional<SubnetManager> manager;
  if (const auto guid = in.manager_guid()) manager = SubnetManager{{*guid}, in.manager_lid()};
  return {fabric_name(in.fabric()), time(in.at()),
          std::make_shared<const Topology>(read_all(in.nodes(), read_node)), manager,
          in.imported()};
} catch (const std::invalid_argument& inconsistency) {
  throw BadBatch(inconsistency.what());
}

SharedTable read_table(const schema::ForwardingTable* in) {
  require(in->ports() != nullptr, "a forwarding table has no entries");
  require(in->ports()->size() <= 1 << 16,
          "a forwarding table has more entries than there are LIDs");
  take_room(in->ports()->size());
  const PortNumber* first = in->ports()->data();
  return std::make_shared<const ForwardingTable>(
      ForwardingTable{{in->switch_guid()}, {first, first + in->ports()->size()}});
}

UnchangedTable read_unchanged(const schema::UnchangedTable* in) {
  return {{in->switch_guid()}, time(in->since())};
}

RequestCounts read_requests(const flatbuffers::Vector<std::uint64_t>* in) {
  RequestCounts counts;
  const std::size_t known = std::min(checked_size(in), kRequestCounts.size());
  for (flatbuffers::uoffset_t i = 0; i < known; ++i) {
    counts.*kRequestCounts[i].second = in->Get(i);
  }
  return counts;
}

Sweep read_sweep(const schema::Sweep& in) {
  constexpr std::int64_t kLongestSweepUs = 86'400'000'000;
  require(in.duration_us() >= 0 && in.duration_us() <= kLongestSweepUs,
          "a sweep's length is absurd");
  const Time started = time(in.started());
  const std::size_t available = checked_size(in.values());
  flatbuffers::uoffset_t next = 0;
  const auto read_sample = [&](const schema::SampleHead* head) {
    require(next + std::size_t(std::popcount(head->nonzero())) <= available,
            "a sweep has fewer values than its samples need");
    // Counters that a later release adds are passed over.
    PortSample sample{.port = {{head->guid()}, head->port()},
                      .at = time(unix_ms(started) + head->after_start_ms()),
                      .known = head->known() & kAllCounters,
                      .saturated = head->saturated() & head->known() & kAllCounters};
    for (CounterMask rest = head->nonzero(); rest != 0; rest &= rest - 1, ++next) {
      const int bit = std::countr_zero(rest);
      if ((sample.known >> bit & 1) != 0) sample.values[bit] = in.values()->Get(next);
    }
    return sample;
  };
  return {fabric_name(in.fabric()),
          started,
          std::chrono::microseconds{in.duration_us()},
          in.failed(),
          read_all(in.samples(), read_sample),
          Milliseconds{in.interval_ms()},
          read_requests(in.requests())};
}

JobKey read_key(const schema::JobKey* in) {
  require(in != nullptr && !name(in->id()).empty(), "a job has no id");
  return {name(in->cluster()), name(in->id()), in->attempt()};
}

JobEvent read_job_event(const schema::JobEvent& in) {
  const auto began = optional_field(in.began());
  require(began.value_or(0) <= in.at(), "a job ends before it begins");
  return {.kind = enumerator(in.kind(), JobEvent::Kind::kEnded),
          .at = time(in.at()),
          .key = read_key(in.key()),
          .name = name(in.name()),
          .user = name(in.user()),
          .uid = optional_field(in.uid()),
          .account = name(in.account()),
          .partition = name(in.partition()),
          .hosts = read_all(in.hosts(), name),
          .state = name(in.state()),
          .state_confirmed = in.state_confirmed(),
          .simulated = in.simulated(),
          .began = began ? std::optional{time(*began)} : std::nullopt,
          .attempt_unknown = in.attempt_unknown(),
          .aliases = read_all(in.aliases(), name)};
}

/// Larger amounts could overflow the sums that are stored.
constexpr std::int64_t kLargestAmount = std::int64_t{1} << 52;

Usage read_usage(const schema::Usage* in) {
  Usage usage;
  if (in == nullptr) return usage;
  require(in->cpu_ms() < kLargestAmount && in->memory() < kLargestAmount, "a usage is absurd");
  if (in->cpu_ms() >= 0) usage.cpu = Milliseconds{in->cpu_ms()};
  if (in->memory() >= 0) usage.memory = static_cast<std::uint64_t>(in->memory());
  return usage;
}

RankUsage read_rank_usage(const schema::RankUsage* in) {
  return {in->rank(), read_usage(&in->usage())};
}

std::optional<LustreIo> read_lustre(const schema::LustreIo* in) {
  if (in == nullptr) return std::nullopt;
  require(std::max(in->read_bytes(), in->written_bytes()) < std::uint64_t{kLargestAmount},
          "an amount of I/O is absurd");
  return LustreIo{in->read_bytes(), in->written_bytes(), in->estimated()};
}

UsageReport read_usage_report(const schema::UsageReport& in) {
  require(in.from() < in.to(), "a usage report covers no time");
  require(!name(in.host()).empty(), "a report names no host");
  return {.job = read_key(in.job()),
          .host = name(in.host()),
          .uid = optional_field(in.uid()),
          .user = name(in.user()),
          .program = name(in.program()),
          .period = {time(in.from()), time(in.to())},
          .total = read_usage(in.total()),
          .ranks = read_all(in.ranks(), read_rank_usage),
          .lustre = read_lustre(in.lustre()),
          .last = in.last(),
          .simulated = in.simulated()};
}

HostAdapters read_host_adapters(const schema::HostAdapters& in) {
  require(!name(in.host()).empty(), "a list of adapters names no host");
  return {name(in.host()), time(in.at()), read_all(in.adapters(), [](const schema::Adapter* one) {
            return HostAdapters::Adapter{{one->guid()}, name(one->device())};
          })};
}

std::chrono::nanoseconds length_of_time(std::int64_t nanoseconds) {
  return std::chrono::nanoseconds{std::max<std::int64_t>(nanoseconds, 0)};
}

CallTotals read_calls(const schema::CallTotals* in) {
  int last_range = -1;
  const auto read_size = [&](const schema::SizeTotals* size) {
    require(size->range() > last_range && size->range() <= kLastSizeRange,
            "a function's size ranges are out of order");
    last_range = size->range();
    return SizeTotals{size->range(), size->count(), size->bytes(),
                      length_of_time(size->nanoseconds())};
  };
  return {name(in->function()), in->count(), in->bytes(), length_of_time(in->nanoseconds()),
          read_all(in->sizes(), read_size)};
}

PeerTraffic read_peer(const schema::PeerTraffic* in) {
  require(in->span() >= 1 && in->span() <= kMostRanks && in->peer() < kMostRanks,
          "a peer is in no launch");
  return {in->peer(),
          enumerator(in->kind(), TrafficKind::kRma),
          enumerator(in->basis(), Basis::kImported),
          in->bytes(),
          in->messages(),
          in->span(),
          in->fetched()};
}

CollectiveTraffic read_collective(const schema::CollectiveTraffic* in) {
  RankGroup group = read_all(in->group(), [](const schema::RankRun* run) {
    return RankRun{run->first(), run->count(), run->stride()};
  });
  require(group_size(group) <= kMostRanks, "a communicator has too many ranks");
  require(in->root() < group_size(group), "a collective's root is not in its communicator");
  return {std::move(group), enumerator(in->operation(), kLastCollective),
          in->root(),       in->calls(),
          in->bytes(),      in->non_blocking()};
}

PerformanceVariable read_variable(const schema::PerformanceVariable* in) {
  require(std::isfinite(in->value()) && std::isfinite(in->peak()), "a variable is not a number");
  return {name(in->name()), in->value(), in->peak(), in->cumulative()};
}

ControlVariable read_control(const schema::ControlVariable* in) {
  return {name(in->name()), name(in->value()), name(in->source())};
}

RankActivity read_rank(const schema::RankActivity* in) {
  return {.rank = in->rank(),
          .state = enumerator(in->state(), RankState::kLost),
          .calls = read_all(in->calls(), read_calls),
          .peers = read_all(in->peers(), read_peer),
          .collectives = read_all(in->collectives(), read_collective),
          .variables = read_all(in->variables(), read_variable),
          .elapsed = length_of_time(in->elapsed_ns()),
          .has_gaps = in->has_gaps()};
}

NodeReport read_node_report(const schema::NodeReport& in) {
  require(in.from() <= in.to(), "a report ends before it begins");
  require(in.world_size() <= kMostRanks, "a launch has too many ranks");
  require(!name(in.host()).empty(), "a report names no host");
  return {.job = read_key(in.job()),
          .step = name(in.step()),
          .host = name(in.host()),
          .uid = optional_field(in.uid()),
          .user = name(in.user()),
          .program = name(in.program()),
          .library = name(in.library()),
          .world_size = in.world_size(),
          .period = {time(in.from()), time(in.to())},
          .simulated = in.simulated(),
          .ranks = read_all(in.ranks(), read_rank),
          .controls = read_all(in.controls(), read_control),
          .imported = in.imported()};
}

GpuReport read_gpu_report(const schema::GpuReport& in) try {
  require(in.from() <= in.to(), "a report ends before it begins");
  require(in.activity() != nullptr, "a GPU report is empty");
  take_room(in.activity()->size());
  auto activity =
      std::make_shared<const gpu::Activity>(gpu::unpack(in.activity()->string_view(), room));
  require(is_imported(activity->source) || !name(in.host()).empty(), "a report names no host");
  return {.job = read_key(in.job()),
          .host = name(in.host()),
          .uid = optional_field(in.uid()),
          .user = name(in.user()),
          .program = name(in.program()),
          .period = {time(in.from()), time(in.to())},
          .simulated = in.simulated(),
          .activity = std::move(activity)};
} catch (const gpu::NewerActivity& cause) {
  throw BatchFromNewerSender(cause.what());
} catch (const gpu::BadActivity& cause) {
  throw BadBatch(cause.what());
}

Record read_record(const schema::Record* in) {
  require(in->body() != nullptr && in->body_type() != schema::Body::NONE, "a record is empty");
  if (const auto* body = in->body_as_Topology()) return read_topology(*body);
  if (const auto* body = in->body_as_Routes()) {
    return RoutesRecord{fabric_name(body->fabric()), time(body->at()),
                        read_all(body->tables(), read_table),
                        read_all(body->unchanged(), read_unchanged)};
  }
  if (const auto* body = in->body_as_Sweep()) return read_sweep(*body);
  if (const auto* body = in->body_as_JobEvent()) return read_job_event(*body);
  if (const auto* body = in->body_as_NodeReport()) return read_node_report(*body);
  if (const auto* body = in->body_as_JobRoster()) {
    return JobRoster{name(body->cluster()), time(body->at()), read_all(body->jobs(), read_key)};
  }
  if (const auto* body = in->body_as_UsageReport()) return read_usage_report(*body);
  if (const auto* body = in->body_as_HostAdapters()) return read_host_adapters(*body);
  if (const auto* body = in->body_as_GpuReport()) return read_gpu_report(*body);
  throw BatchFromNewerSender("it holds an unknown kind of record");
}

}  // namespace

Batch decode(std::string_view bytes, std::size_t among) try {
  const std::string buffer = decompress(bytes, kLargestUnpackedBatch);
  constexpr flatbuffers::uoffset_t kDeepest = 16;
  constexpr flatbuffers::uoffset_t kMostTables = 1 << 22;
  flatbuffers::Verifier verifier{reinterpret_cast<const std::uint8_t*>(buffer.data()),
                                 buffer.size(), kDeepest, kMostTables};
  require(schema::VerifyBatchBuffer(verifier), "it does not follow the batch schema");
  room = kMostDecodedBytes / among;
  const auto* in = schema::GetBatch(buffer.data());
  require(!name(in->sender()).empty(), "it names no sender");
  require(in->sequence() < std::numeric_limits<std::int64_t>::max(), "its number is too large");
  return {name(in->sender()), in->sequence(), read_all(in->records(), read_record)};
} catch (const CorruptData& cause) {
  throw BadBatch(cause.what());
}

}  // namespace weft::wire
