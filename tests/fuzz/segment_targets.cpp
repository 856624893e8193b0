// The shared memory of users' processes, and the profiles that are copies of it.

#include "collectors/node/gpu/segment_reader.h"
#include "collectors/segment/reader/profile.h"
#include "collectors/segment/reader/segment_reader.h"
#include "collectors/segment/writer.h"
#include "runtime/file_descriptor.h"
#include "tests/fuzz/target.h"

namespace weft::fuzz {
namespace {

using segment::Offset;

/// A segment as an agent writes it.
std::string written(std::uint64_t magic, const std::function<void(segment::Writer&)>& append) {
  segment::Header header{.identity = {.rank = 1, .world_size = 4, .job = {"7"}},
                         .started_ns = 1'000,
                         .seen_ns = 9'000'000};
  segment::Writer writer;
  const FileDescriptor file{writer.create(header, 1 << 16)};
  append(writer);
  writer.header().magic = magic;
  return {reinterpret_cast<const char*>(&writer.header()), writer.header().end};
}

/// The second half of the input is what the owner changes the memory to, after the first reading.
void read_while_changing(std::string_view input) {
  const std::size_t words = input.size() / 2 / sizeof(std::uint64_t);
  std::vector<std::uint64_t> memory(words);
  const auto bytes = std::as_writable_bytes(std::span{memory});
  const auto fill = [&](std::size_t from) {
    input.copy(reinterpret_cast<char*>(bytes.data()), bytes.size(), from);
  };
  fill(0);
  reader::SegmentReader reader{reader::SegmentView{bytes}, nullptr};
  const reader::RankIdentity& rank = reader.identity();
  NodeReport report{.job = rank.job, .host = "a", .world_size = rank.world_size};
  report.ranks.push_back(reader.collect(reader.last_seen()));
  fill(input.size() / 2);
  report.ranks.push_back(reader.collect(reader.last_seen()));
  report.controls = reader.take_controls();
  require_sendable({report});
}

bool mpi_segment(std::string_view input) try {
  reader::Profile profile;
  profile.add(input.substr(0, input.size() / 2));
  require_sendable({std::move(profile).finish().at(0)});
  read_while_changing(input);
  return true;
} catch (const reader::BadSegment&) {
  return false;
}

Seeds mpi_seeds() {
  using namespace segment;
  const std::string memory = written(kMagic, [](Writer& out) {
    const Offset call = out.append(CallRecord{.tally = {2, 64}, .function = {"MPI_Send"}});
    out.append(SizeRecord{.tally = {1, 9}, .nanoseconds = 50, .call = call, .range = 4});
    out.append(ThreadRecord{.since_ns = 5'000, .call = call});
    out.append(PeerRecord{.tally = {3, 73}, .peer = 2});
    const std::array<Run, 2> runs{{{0, 2, 1}, {3, 2, -1}}};
    const Offset group = out.append(GroupRecord{.runs = 2}, std::as_bytes(std::span{runs}));
    out.append(CollectiveRecord{.tally = {1, 8}, .group = group, .operation = Operation::kScan});
    out.append(VariableRecord{.value = 1, .peak = 2, .name = {"queue"}});
    out.append(ControlRecord{.name = {"btl"}, .value = {"self"}});
  });
  return {memory + memory};
}

bool gpu_segment(std::string_view input) try {
  const FileDescriptor file{::memfd_create("fuzz", MFD_CLOEXEC | MFD_ALLOW_SEALING)};
  require("the segment can be made", [&] {
    return ::write(file.get(), input.data(), input.size()) == std::ssize(input) &&
           ::fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK) == 0;
  });
  if (!node::GpuSegmentReader::recognises(file.get())) return false;
  node::GpuSegmentReader reader{file.get(), 1, nullptr, [](const auto&) { return std::nullopt; }};
  const auto activity = std::make_shared<gpu::Activity>(gpu::Activity{reader.source()});
  reader.collect(*activity, RankState::kRunning);
  reader.collect(*activity, RankState::kFinished);
  consolidate(*activity);
  require_sendable({GpuReport{.job = reader.job(), .host = "a", .activity = activity}});
  return activity->dropped == 0;
} catch (const reader::BadSegment&) {
  return false;
}

Seeds gpu_seeds() {
  using namespace segment::gpu;
  return {written(kMagic, [](segment::Writer& out) {
    const Offset device = out.append(DeviceRecord{.number = 1});
    const Offset site = out.append(SiteRecord{.line = 3, .file = {"a.cu"}});
    const Offset group = out.append(CommunicatorRecord{.key = {9, 1}, .size = 2, .device = device});
    out.append(CallsRecord{.key = {group, site, 0, Stage::kSampled}, .tally = {1, 8}});
    out.append(NetworkRecord{.key = {9, 1, 0}, .tally = {1, 8}});
    const Offset object = out.append(ObjectRecord{.key = {64, device, site}});
    out.append(TransfersRecord{.key = {0, device, site, object}, .tally = {1, 8}, .cells = {8}});
  })};
}

}  // namespace

Targets segment_targets() {
  return {{"mpi_segment", mpi_segment, mpi_seeds}, {"gpu_segment", gpu_segment, gpu_seeds}};
}

}  // namespace weft::fuzz
