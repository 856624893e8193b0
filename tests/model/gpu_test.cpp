#include <gmock/gmock.h>

#include "model/gpu/packing.h"
#include "model/gpu_report.h"
#include "tests/support/golden.h"

namespace weft::gpu {
namespace {

constexpr Seat kSeat{0xfedc'ba98'7654'3210, 1};

Activity sample() {
  const Site site{"a.cu", 7, "step", "main"};
  return {.source = Source::kCupti,
          .dropped = 1,
          .members = {{kSeat,
                       RankState::kRunning,
                       99,
                       3,
                       "world",
                       2,
                       2,
                       {{8, 2, -4}},
                       {{0, {0}, {1, 0}}},
                       20}},
          .calls = {{{kSeat, "AllReduce", 0, 11, Stage::kSampled, "RING", "LL", 2, site},
                     {1, 1024},
                     2,
                     30}},
          .network = {{{kSeat, 0}, {4, 4096}}},
          .connections = {{{kSeat, std::nullopt, "NET/Socket"}, 2}},
          .transfers = {{{kHostMemory, 3, Mechanism::kUnifiedMemory, site, {"field", 3, 640, site}},
                         {1, 64},
                         std::vector<std::uint64_t>(kCells, 1)}},
          .devices = {{3, "GPU-1", "H100", 1, 2, 0, std::nullopt, 5, 6, true, true}},
          .links = {{{"gpu0", "gpu3"}, "NV2"}},
          .benchmarks = {{"Broadcast", 8, 9, {{1, 2, 3}}}}};
}

TEST(GpuActivity, AnEarlierBuildsBytesStayReadable) {
  EXPECT_TRUE(unpack(pack(sample())) == sample());
  EXPECT_TRUE(unpack(samples::golden("gpu-activity-1.bin", pack(sample()))) == sample());
}

TEST(GpuActivity, CutBytesAreRefused) {
  const std::string packed = pack(sample());
  for (std::size_t size = 1; size < packed.size(); ++size) {
    EXPECT_THROW(unpack(packed.substr(0, size)), BadActivity) << size;
  }
}

TEST(GpuActivity, NonsenseIsRefusedAndALaterReleaseToldApart) {
  Activity activity = sample();
  activity.members[0].key.rank = 2;
  EXPECT_THROW(unpack(pack(activity)), BadActivity);
  EXPECT_THROW(unpack(pack({.source = Source::kKineto})), BadActivity);
  EXPECT_THROW(unpack(pack({.source = Source{200}})), NewerActivity);
}

TEST(GpuActivity, ReportsAddUpInAnyOrder) {
  Activity last = sample();
  last.members[0].state = RankState::kFinished;
  Activity forwards = sample();
  accumulate(forwards, last);
  accumulate(last, sample());
  EXPECT_TRUE(forwards == last);
  EXPECT_EQ(last.network.at(0).tally.bytes, 8192);
  EXPECT_EQ(last.transfers.at(0).cells.back(), 2);
  EXPECT_EQ(last.devices.at(0).pcie_sent, std::nullopt);
}

TEST(GpuActivity, HostsNumberAPeerAlike) {
  const auto report_of = [](const Activity& activity) {
    return network_report({.activity = std::make_shared<const Activity>(activity)})
        .value_or(NodeReport{});
  };
  const NodeReport sender = report_of(sample());
  const NodeReport receiver = report_of({.members = {{.key = {kSeat.communicator, 0}, .size = 2}}});
  EXPECT_EQ(sender.ranks.at(0).peers.at(0).peer, receiver.ranks.at(0).rank);
  EXPECT_NE(sender.ranks.at(0).rank, receiver.ranks.at(0).rank);
}

}  // namespace
}  // namespace weft::gpu
