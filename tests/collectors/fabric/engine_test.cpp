#include "collectors/fabric/engine.h"

#include <gmock/gmock.h>

#include "tests/collectors/fabric/scripted_transport.h"

namespace weft::fabric {
namespace {

using namespace std::chrono_literals;
using enum Outcome;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr std::uint16_t kBusy = 0x01;
constexpr std::uint16_t kRedirect = 0x02;
constexpr std::uint16_t kUnsupported = 0x0c;

struct EngineTest : testing::Test {
  ScriptedTransport wire;
  Engine engine{wire};
  std::vector<Outcome> outcomes;

  void submit(Guid device, const Request& request) {
    engine.submit(device, request, [&](const Reply& reply) { outcomes.push_back(reply.outcome); });
  }
  void ask_counters(Lid lid) {
    submit({lid}, counter_get(lid, CounterAttribute::kPortCounters, 1));
  }
  void ask_smp(Guid device) {
    submit(device, subnet_get(DirectedRoute{}, SubnetAttribute::kNodeInfo));
  }
  std::ptrdiff_t smps_sent() const { return std::ranges::count_if(wire.sent, &Sent::is_smp); }

  static Arrival redirection(const Sent& sent, Lid lid) {
    Arrival arrival = sent.reply(kRedirect);
    put(arrival.mad, 64 + 25, 1, 0x30);  // Service level 3.
    put(arrival.mad, 64 + 28, 2, lid);
    put(arrival.mad, 64 + 33, 3, 77);
    put(arrival.mad, 64 + 36, 4, 0x1234);
    return arrival;
  }
};

TEST_F(EngineTest, BoundsEachKindAndRefillsAsRepliesCome) {
  for (Lid lid = 1; lid <= 300; ++lid) {
    ask_counters(lid);
    ask_smp({lid});
  }
  run_for(engine, 5ms);
  EXPECT_EQ(smps_sent(), 16);
  EXPECT_EQ(wire.sent.size(), 128 + 16);

  wire.deliver(wire.sent.front().reply());
  run_for(engine, 5ms);
  EXPECT_EQ(smps_sent(), 16);
  EXPECT_EQ(wire.sent.size(), 128 + 16 + 1);
}

TEST_F(EngineTest, ASilentDeviceHoldsTwoPlacesAndDelaysNobody) {
  wire.on_send = [&](const Sent& sent) {
    if (sent.to.lid != 1) wire.deliver(sent.reply());
  };
  for (int i = 0; i < 500; ++i) ask_counters(1);
  for (Lid lid = 2; lid < 502; ++lid) ask_counters(lid);
  run_for(engine, 10ms);
  EXPECT_EQ(outcomes, std::vector(500, kAnswered));
  EXPECT_EQ(wire.sent.size(), 502);
}

TEST_F(EngineTest, WhatWaitsForASilentDeviceIsGivenUpUnsent) {
  for (int i = 0; i < 50; ++i) ask_smp({1});
  run_for(engine, 5s);
  EXPECT_EQ(outcomes, std::vector(50, kUnanswered));
  EXPECT_LE(wire.sent.size(), 3 * 3);
}

TEST_F(EngineTest, BackgroundWorkLeavesRoomForOtherRequests) {
  const Request request = subnet_get(DirectedRoute{}, SubnetAttribute::kNodeInfo);
  for (Lid lid = 1; lid <= 300; ++lid)
    engine.submit({lid}, request, [](const Reply&) {}, Effort::kBackground);
  run_for(engine, 5ms);
  EXPECT_EQ(smps_sent(), 12);
  wire.on_send = [&](const Sent& sent) { wire.deliver(sent.reply()); };
  ask_smp({300});
  run_for(engine, 5ms);
  EXPECT_THAT(outcomes, ElementsAre(kAnswered));
}

TEST_F(EngineTest, BothKindsShareTheCeiling) {
  Engine slow{wire, {.per_second = 400}};
  wire.on_send = [&](const Sent& sent) { wire.deliver(sent.reply()); };
  for (Lid lid = 1; lid <= 1000; ++lid) {
    slow.submit({lid}, counter_get(lid, CounterAttribute::kPortCounters), [](const Reply&) {});
    slow.submit({lid}, subnet_get(lid, {}, SubnetAttribute::kNodeInfo), [](const Reply&) {});
  }
  run_for(slow, 1s);
  EXPECT_NEAR(wire.sent.size(), 400, 3);
  EXPECT_NEAR(smps_sent(), 200, 2);
}

TEST_F(EngineTest, UnknownDevicesShareOneAllowanceUntilTheyAreOverdue) {
  for (int i = 0; i < 40; ++i) ask_smp(Engine::kUnknownDevice);
  run_for(engine, 15ms);
  EXPECT_EQ(smps_sent(), 2);
  run_for(engine, 15ms);
  EXPECT_EQ(smps_sent(), 4);
  run_for(engine, 200ms);
  EXPECT_EQ(smps_sent(), 16);
  run_for(engine, 10s);
  EXPECT_EQ(outcomes, std::vector(40, kUnanswered));
}

TEST_F(EngineTest, RetriesWithLongerTimeoutsThenGivesUp) {
  wire.on_send = [&](const Sent& sent) { wire.deliver(sent.timeout_notice(), sent.timeout); };
  ask_counters(1);
  run_for(engine, 701ms);
  EXPECT_THAT(outcomes, ElementsAre(kUnanswered));
  ASSERT_EQ(wire.sent.size(), 3);
  EXPECT_EQ(wire.sent[2].timeout, 4 * wire.sent[0].timeout);
  EXPECT_EQ(engine.counts().timeouts, 3);
}

TEST_F(EngineTest, KeepsItsOwnDeadlineAndIgnoresALateReply) {
  ask_counters(1);
  run_for(engine, 350ms);
  ASSERT_EQ(wire.sent.size(), 2);
  wire.deliver(wire.sent[0].reply());
  run_for(engine, 5ms);
  EXPECT_THAT(outcomes, IsEmpty());
  EXPECT_EQ(engine.counts().late, 1);

  wire.deliver(wire.sent[1].reply());
  run_for(engine, 5ms);
  EXPECT_THAT(outcomes, ElementsAre(kAnswered));
}

TEST_F(EngineTest, CountsAndIgnoresWhatIsNotTheReply) {
  wire.on_send = [&](const Sent& sent) {
    // Version, class, method, transaction, attribute and modifier.
    for (const std::size_t offset : {0, 1, 3, 13, 17, 23}) {
      Arrival wrong = sent.reply(kUnsupported);
      wrong.mad[offset] ^= 0x40U;
      wire.deliver(wrong);
    }
    for (const std::size_t length : {0, 10, 100}) {
      Arrival cut = sent.reply(kUnsupported);
      cut.length = length;
      wire.deliver(cut);
    }
    wire.deliver(sent.reply(), 2ms);
    wire.deliver(sent.reply(), 3ms);
  };
  ask_counters(1);
  run_for(engine, 5s);
  EXPECT_THAT(outcomes, ElementsAre(kAnswered));
  EXPECT_EQ(to_string(engine.counts()),
            "1 sent, 1 duplicate replies, 1 stray replies, 8 malformed replies");
}

TEST_F(EngineTest, ARefusalIsFinal) {
  wire.on_send = [&](const Sent& sent) { wire.deliver(sent.reply(kUnsupported)); };
  ask_smp({1});
  run_for(engine, 5s);
  EXPECT_THAT(outcomes, ElementsAre(kRefused));
  EXPECT_EQ(wire.sent.size(), 1);
}

TEST_F(EngineTest, BacksOffFromABusyDevice) {
  wire.on_send = [&](const Sent& sent) {
    wire.deliver(sent.reply(wire.sent.size() < 5 ? kBusy : 0));
  };
  ask_counters(1);
  run_for(engine, 5s);
  EXPECT_THAT(outcomes, ElementsAre(kAnswered));
  ASSERT_EQ(wire.sent.size(), 5);
  EXPECT_GT(wire.sent[4].at - wire.sent[3].at, 4 * (wire.sent[1].at - wire.sent[0].at));
}

TEST_F(EngineTest, GivesUpOnEndlessBusyRepliesAndRedirects) {
  wire.on_send = [&](const Sent& sent) {
    wire.deliver(sent.to.lid == 1 ? sent.reply(kBusy) : redirection(sent, 2));
  };
  ask_counters(1);
  ask_counters(2);
  run_for(engine, 5s);
  EXPECT_THAT(outcomes, ElementsAre(kUnanswered, kUnanswered));
}

TEST_F(EngineTest, FollowsARedirectForAsLongAsItWorks) {
  bool moved = true;
  wire.on_send = [&](const Sent& sent) {
    if (sent.to.lid == 1) wire.deliver(moved ? redirection(sent, 9) : sent.reply());
    if (sent.to.lid == 9 && moved) wire.deliver(sent.reply());
  };
  for (int round = 0; round < 3; ++round) {
    moved = round < 2;
    ask_counters(1);
    run_for(engine, 5s);
  }
  EXPECT_EQ(outcomes, std::vector(3, kAnswered));
  const Address first{.lid = 1, .queue_pair = 1, .queue_key = 0x80010000};
  const Address other{.lid = 9, .queue_pair = 77, .queue_key = 0x1234, .service_level = 3};
  std::vector<Address> addresses(wire.sent.size());
  std::ranges::transform(wire.sent, addresses.begin(), &Sent::to);
  EXPECT_THAT(addresses, ElementsAre(first, other, other, other, first));
}

TEST_F(EngineTest, TriesAgainWhatTheAdapterDidNotTake) {
  wire.on_send = [&](const Sent& sent) { wire.deliver(sent.reply()); };
  wire.full = true;
  ask_counters(1);
  run_for(engine, 50ms);
  wire.full = false;
  run_for(engine, 5s);
  EXPECT_THAT(outcomes, ElementsAre(kAnswered));
  EXPECT_EQ(engine.counts().send_errors, 1);
}

TEST(DirectedRoute, EndsAt63Hops) {
  DirectedRoute route;
  for (PortNumber hop = 1; hop <= 63; ++hop) route = route.extended(hop).value();
  EXPECT_FALSE(route.extended(1));
  const Mad mad = encode(subnet_get(route, SubnetAttribute::kNodeInfo), 1);
  EXPECT_EQ(mad[7], 63);
  EXPECT_EQ(mad[128 + 1], 1);
  EXPECT_EQ(mad[128 + 63], 63);
}

}  // namespace
}  // namespace weft::fabric
