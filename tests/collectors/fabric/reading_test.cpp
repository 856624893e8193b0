#include <gmock/gmock.h>

#include "collectors/fabric/attributes.h"
#include "collectors/fabric/collector.h"
#include "tests/collectors/fabric/scripted_transport.h"
#include "tests/support/scratch_directory.h"

// What the simulators cannot be made to do, or not at a chosen instant.

namespace weft::fabric {
namespace {

using namespace std::chrono_literals;
using enum Counter;

LinkSpeed speed_with(std::uint32_t mask, std::uint16_t mask2, int extended, int extended2) {
  std::array<std::uint8_t, 64> info{};
  put(info, 20, 4, mask);
  put(info, 35, 1, 0x40);  // QDR
  put(info, 56, 1, extended2 << 5);
  put(info, 60, 2, mask2);
  put(info, 62, 1, extended << 4);
  return read_port_info(info, read_speed_fields(info)).rate.speed;
}

TEST(PortInfo, ExtendedSpeedsCountOnlyWhereTheMasksSaySo) {
  EXPECT_EQ(speed_with(0x0000, 0x0000, 4, 0), LinkSpeed::kQdr);
  EXPECT_EQ(speed_with(0x4000, 0x0000, 0, 0), LinkSpeed::kQdr);
  EXPECT_EQ(speed_with(0x4000, 0x0000, 4, 0), LinkSpeed::kHdr);
  EXPECT_EQ(speed_with(0x4000, 0x0800, 8, 1), LinkSpeed::kNdr);
  EXPECT_EQ(speed_with(0xc000, 0x0000, 8, 1), LinkSpeed::kNdr);
  EXPECT_EQ(speed_with(0xc000, 0x0800, 8, 0), LinkSpeed::kNdr);
  EXPECT_EQ(speed_with(0xc000, 0x0800, 0, 1), LinkSpeed::kXdr);
  EXPECT_EQ(speed_with(0x4000, 0x0000, 3, 0), LinkSpeed::kUnknown);
}

/// A 4x EDR link's best, by the enabled masks of two ends that support everything up to HDR.
LinkRate possible_with(std::array<int, 2> widths, std::array<int, 2> extended_speeds) {
  std::array<LinkOffer, 2> offers;
  for (const std::size_t end : {0, 1}) {
    std::array<std::uint8_t, 64> info{};
    put(info, 29, 2, widths[end] << 8 | 0x13);
    put(info, 32, 1, 0x70);
    put(info, 35, 1, 0x47);
    put(info, 62, 2, 0x2700 | extended_speeds[end]);
    offers[end] = read_port_info(info, {.extended = true}).offer;
  }
  return best_shared_rate(offers[0], offers[1], {4, LinkSpeed::kEdr});
}

TEST(PortInfo, TheBestRateIsWhatBothEndsSupportAndEnable) {
  EXPECT_EQ(possible_with({0x13, 0xff}, {7, 31}), (LinkRate{4, LinkSpeed::kHdr}));
  EXPECT_EQ(possible_with({0x13, 0x03}, {7, 3}), (LinkRate{4, LinkSpeed::kEdr}));
  // Masks that leave out the running rate are not to be believed.
  EXPECT_EQ(possible_with({0x13, 0x11}, {7, 7}), LinkRate{});
  EXPECT_EQ(possible_with({0x13, 0x13}, {7, 30}), LinkRate{});
}

TEST(Totals, TheNextReadingTellsWhetherAnUnansweredSetWasDone) {
  const samples::ScratchDirectory directory;
  const auto reading = [](std::uint64_t value) {
    PortSample sample{.port = {{0xa}, 1}};
    sample.set(kSymbolErrors, value, 16);
    return sample;
  };
  const auto total_after_restart = [&](std::uint64_t value, bool clear) {
    Totals totals{directory.path() / "totals"};
    PortSample sample = reading(value);
    totals.add_to(sample, kAllCounters);
    if (clear) totals.note_clearing(reading(value));
    return sample.get(kSymbolErrors);
  };
  EXPECT_EQ(total_after_restart(60000, true), 60000);
  EXPECT_EQ(total_after_restart(60010, true), 60010);
  EXPECT_EQ(total_after_restart(20, false), 60030);
  EXPECT_EQ(total_after_restart(5, false), 5) << "somebody else reset it";
}

struct Device {
  Guid guid;
  std::uint16_t mask = 0x1200;  ///< Extended counters and PortXmitWait.
  std::uint32_t mask2 = 0;
  bool refuses_extended = false;
  bool silent = false;
  std::uint64_t xmit_data = 1000;
  std::uint16_t symbol_errors = 5;
};

/// Two adapters, cabled to each other. Directed SMPs are slow.
struct SweepTest : testing::Test {
  std::map<Lid, Device> devices{{1, {.guid = {0xa}}}, {2, {.guid = {0xb}}}};
  ScriptedTransport wire;
  Engine engine{wire};
  Roster roster{engine};
  Topology topology;
  bool saw_lid_move = false;

  static Arrival answer(const Sent& sent, Lid lid, const Device& device) {
    Arrival arrival = sent.reply();
    const auto data = std::span{arrival.mad}.subspan(64);
    if (sent.is_smp() && sent.attribute() == 0x15) {
      put(data, 16, 2, lid);
      put(data, 33, 1, 0x50);  // LinkUp
    } else if (sent.is_smp()) {
      put(data, 2, 2, 0x0101);
      put(data, 12, 8, device.guid.value);
      put(data, 20, 8, device.guid.value);
      put(data, 36, 1, 1);
    } else if (sent.attribute() == 0x01) {
      put(data, 2, 2, device.mask);
      put(data, 4, 4, device.mask2 << 5U);
    } else if (sent.attribute() == 0x10) {
      put(data, 2, 1, 31);
    } else if (sent.attribute() == 0x12) {
      put(data, 4, 2, device.symbol_errors);
      put(data, 19, 1, 0xf3);
      put(data, 24, 4, std::min<std::uint64_t>(device.xmit_data, 0xffffffff));
      put(data, 40, 4, 32);
    } else {
      if (device.refuses_extended) return sent.reply(0x0c);
      put(data, 8, 8, device.xmit_data);
      put(data, 64, 8, 9);
      put(data, 72, 8, device.symbol_errors);
      put(data, 168, 8, 64);
    }
    return arrival;
  }

  void SetUp() override {
    wire.on_send = [this](const Sent& sent) {
      const bool directed = sent.to.lid == 0xffff;
      const Lid lid = directed ? 1 + sent.mad[7] : sent.to.lid;
      const Device& device = devices.at(lid);
      if (!device.silent) wire.deliver(answer(sent, lid, device), directed ? 90ms : 1ms);
    };
  }

  void discover() {
    std::vector<Node> nodes;
    for (const auto& [lid, device] : devices) {
      const Port port{1, device.guid, lid, 0, {4, LinkSpeed::kEdr}, {devices.at(3 - lid).guid, 1}};
      nodes.push_back({.guid = device.guid, .port_count = 1, .ports = {port}});
    }
    topology = Topology{nodes};
    roster.adopt(topology);
    while (!roster.settled()) engine.step(Instant::max());
  }

  Sweep sweep() {
    run_for(engine, 5s);
    wire.sent.clear();
    Sweeper sweeper{engine, roster};
    while (!sweeper.done()) engine.step(Instant::max());
    saw_lid_move = sweeper.saw_lid_move();
    return sweeper.take();
  }
};

TEST_F(SweepTest, OneRequestReadsAModernPortAndTwoAnOlderOne) {
  devices[1].mask2 = 2;
  devices[1].xmit_data = devices[2].xmit_data = 1ULL << 40U;
  devices[1].symbol_errors = devices[2].symbol_errors = 0xffff;
  discover();
  const auto samples = sweep().samples;
  EXPECT_EQ(wire.sent.size(), 3);
  ASSERT_EQ(samples.size(), 2);
  EXPECT_EQ(samples[0].known, kAllCounters);
  EXPECT_EQ(samples[0].saturated, 0);
  EXPECT_EQ(samples[0].get(kXmitWait), 64);
  EXPECT_EQ(samples[1].get(kXmitWait), 32);
  EXPECT_EQ(samples[1].get(kMulticastRcvPackets), 9);
  EXPECT_EQ(samples[1].get(kXmitData), 1ULL << 40U);
  EXPECT_EQ(samples[1].get(kExcessiveBufferOverruns), 3);
  EXPECT_EQ(samples[1].saturated, mask_of(kSymbolErrors) | mask_of(kLocalLinkIntegrityErrors));
  EXPECT_EQ(roster.with_ticks(topology).nodes()[0].tick, 31);
}

TEST_F(SweepTest, FallsBackToPortCountersAndInventsNoWait) {
  devices[1].mask = 0;
  devices[2].refuses_extended = true;
  devices[1].xmit_data = 1ULL << 40U;
  discover();
  const auto samples = sweep().samples;
  EXPECT_EQ(wire.sent.size(), 2);
  ASSERT_EQ(samples.size(), 2);
  EXPECT_TRUE(samples[0].is_saturated(kXmitData));
  EXPECT_EQ(samples[0].get(kXmitWait), std::nullopt);
  EXPECT_EQ(samples[1].get(kXmitData), 1000);
  EXPECT_EQ(samples[1].get(kXmitWait), 32);
  EXPECT_EQ(samples[1].get(kUnicastXmitPackets), std::nullopt);
}

TEST_F(SweepTest, ASilentDeviceDelaysOneSweepAndComesBackByItself) {
  discover();
  const auto usual = sweep().duration;
  devices[2].silent = true;
  EXPECT_GT(sweep().duration, usual);

  const Sweep next = sweep();
  EXPECT_EQ(next.duration, usual);
  EXPECT_EQ(next.failed, 1);
  EXPECT_FALSE(saw_lid_move);

  run_for(engine, 5s);
  devices[2].silent = false;
  sweep();
  EXPECT_EQ(sweep().failed, 0);
}

TEST_F(SweepTest, SwappedLidsGiveNoReadingsUntilTheyAreRediscovered) {
  devices[2].symbol_errors = 6;  // The only thing that tells them apart.
  discover();
  sweep();
  std::swap(devices[1], devices[2]);
  EXPECT_EQ(sweep().failed, 2);
  EXPECT_TRUE(saw_lid_move);
  sweep();
  EXPECT_EQ(sweep().failed, 2);

  discover();
  const auto samples = sweep().samples;
  ASSERT_EQ(samples.size(), 2);
  EXPECT_EQ(samples[1].port.guid, Guid{0xb});
  EXPECT_EQ(samples[1].get(kSymbolErrors), 6);
}

TEST_F(SweepTest, AStrangerWithHigherCountersIsNotTakenForTraffic) {
  discover();
  sweep();
  devices[2] = {.guid = {0xc}, .xmit_data = 1ULL << 50U};
  const auto samples = sweep().samples;
  ASSERT_EQ(samples.size(), 1);
  EXPECT_EQ(samples[0].port.guid, Guid{0xa});
}

TEST_F(SweepTest, AStrangerWithMoreErrorsIsCaughtEvenInTheFirstSweep) {
  discover();
  devices[2] = {.guid = {0xc}, .symbol_errors = 6};
  EXPECT_EQ(sweep().failed, 1);
}

TEST_F(SweepTest, AStrangerWithLikelyCountersIsCaughtOnceTheyMove) {
  discover();
  sweep();
  devices[2] = {.guid = {0xc}, .xmit_data = 1001};
  EXPECT_EQ(sweep().failed, 1);
}

TEST_F(SweepTest, AResetIsPassedOn) {
  discover();
  sweep();
  devices[2].xmit_data = 0;
  const auto samples = sweep().samples;
  ASSERT_EQ(samples.size(), 2);
  EXPECT_EQ(samples[1].get(kXmitData), 0);
  EXPECT_FALSE(saw_lid_move);
}

TEST_F(SweepTest, TheCollectorKeepsItsBeatAndRepeatsTheTopology) {
  std::vector<Instant> announcements;
  std::vector<Instant> sweeps;
  const auto note = [&](const std::vector<Record>& batch) {
    if (const auto* sweep = std::get_if<Sweep>(&batch.front())) {
      EXPECT_EQ(sweep->samples.size(), 2);
      EXPECT_EQ(sweep->interval, 100ms);
      sweeps.push_back(engine.now());
      return;
    }
    EXPECT_EQ(std::get<TopologyRecord>(batch.front()).topology->nodes()[1].tick, 31);
    announcements.push_back(engine.now());
  };
  Collector collector{engine, {"test", 100ms}, note};
  collector.run_until(engine.now() + 130s);

  const auto starts_discovery = [](const Sent& sent) {
    return sent.to.lid == 0xffff && sent.mad[7] == 0 && sent.attribute() == 0x11;
  };
  EXPECT_GT(std::ranges::count_if(wire.sent, starts_discovery), 20);
  ASSERT_EQ(announcements.size(), 2);
  ASSERT_GT(sweeps.size(), 1290);
  EXPECT_LT(announcements.front(), sweeps.front());
  const auto off_beat = [](Instant one, Instant next) { return next - one != 100ms; };
  EXPECT_EQ(std::ranges::adjacent_find(sweeps, off_beat), sweeps.end());
}

}  // namespace
}  // namespace weft::fabric
