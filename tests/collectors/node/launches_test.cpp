#include "collectors/node/launches.h"

#include <gmock/gmock.h>

#include <random>

#include "collectors/segment/writer.h"
#include "runtime/file_descriptor.h"
#include "runtime/log.h"
#include "wire/codec.h"

namespace weft::node {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr Time kStart = from_unix_ms(1'700'000'000'000);

/// A rank with one record of each kind.
struct Agent {
  explicit Agent(Rank rank, std::uint32_t room = 4096) {
    segment::Identity identity{.started_unix_ms = unix_ms(kStart), .rank = rank, .world_size = 8};
    segment::set_text(identity.job, "7");
    file = FileDescriptor{writer.create({.identity = identity}, room)};
    segment::CallRecord send{.tally = {2, 20}, .nanoseconds = 5};
    segment::set_text(send.function, "MPI_Send");
    call = writer.append(send);
    writer.append(segment::PeerRecord{.tally = {2, 20}, .peer = 3});
    const std::array runs{segment::Run{6, 4, -2}};
    group = writer.append(segment::GroupRecord{.runs = 1}, std::as_bytes(std::span{runs}));
    writer.append(segment::CollectiveRecord{
        .tally = {1, 8}, .group = group, .root = 3, .operation = segment::Operation::kReduce});
    segment::VariableRecord queue{.value = 1, .peak = 4};
    segment::set_text(queue.name, "queue");
    writer.append(queue);
    size = writer.append(segment::SizeRecord{.call = call, .range = 4});
    thread = writer.append(segment::ThreadRecord{});
    writer.append(segment::ControlRecord{});
  }

  segment::Tally& sends() const { return writer.at<segment::CallRecord>(call).tally; }

  segment::Writer writer;
  FileDescriptor file;
  segment::Offset call;
  segment::Offset group;
  segment::Offset size;
  segment::Offset thread;
};

class LaunchesTest : public testing::Test {
 protected:
  Launches::Ticket admit(const Agent& agent, std::uint32_t uid = 0, bool resumed = false) {
    return launches.admit(uid, agent.file.get(), resumed, kStart + 1s);
  }

  /// Every batch goes through the wire's checks, as weftd would put it.
  void receive(std::vector<Record> records) {
    for (const Record& record :
         wire::decode(wire::encode({"test", 1, std::move(records)})).records) {
      reports.push_back(std::get<NodeReport>(record));
    }
  }

  std::vector<NodeReport> reports;
  Launches launches{"n1", [this](std::vector<Record> records) { receive(std::move(records)); }};
};

TEST_F(LaunchesTest, ReportsIncreasesOverAdjoiningPeriods) {
  const Agent agent{2};
  const auto ticket = admit(agent);
  launches.report_all(kStart + 2s);
  agent.sends() = {3, 50};
  launches.report_all(kStart + 4s);

  ASSERT_EQ(reports.size(), 2U);
  EXPECT_EQ(reports[0].period, (TimeRange{kStart, kStart + 2s}));
  EXPECT_EQ(reports[1].period, (TimeRange{kStart + 2s, kStart + 4s}));
  const RankActivity first{.rank = 2,
                           .calls = {{"MPI_Send", 2, 20, 5ns}},
                           .peers = {{.peer = 3, .bytes = 20, .messages = 2}},
                           .collectives = {{{{6, 4, -2}}, Collective::kReduce, 3, 1, 8}},
                           .variables = {{"queue", 1, 4}}};
  const RankActivity second{
      .rank = 2, .calls = {{"MPI_Send", 1, 30, 0ns}}, .variables = first.variables};
  EXPECT_THAT(reports[0].ranks, ElementsAre(first));
  EXPECT_THAT(reports[1].ranks, ElementsAre(second));
}

TEST_F(LaunchesTest, ReportsALaunchAtOnceWhenItsLastRankHasGone) {
  const Agent finished{0};
  const Agent killed{1};
  finished.writer.header().finished = 1;
  admit(finished);
  auto ticket = admit(killed);
  launches.report_ended(kStart + 2s);
  EXPECT_THAT(reports, IsEmpty());

  ticket.reset();
  launches.report_ended(kStart + 3s);
  launches.report_all(kStart + 4s);
  ASSERT_EQ(reports.size(), 1U);
  EXPECT_EQ(reports[0].ranks.at(0).state, RankState::kFinished);
  EXPECT_EQ(reports[0].ranks.at(1).state, RankState::kLost);
  EXPECT_EQ(reports[0].ranks.at(1).calls.at(0).bytes, 20U);
}

TEST_F(LaunchesTest, KeepsUsersApartWhateverJobTheyName) {
  admit(Agent{0}, 1000);
  admit(Agent{1}, 1001);
  launches.report_all(kStart + 2s);
  ASSERT_EQ(reports.size(), 2U);
  EXPECT_EQ(reports[0].uid, 1000U);
  EXPECT_EQ(reports[1].uid, 1001U);
}

TEST_F(LaunchesTest, ReportsNothingTwiceAfterResumingOrAFallingTotal) {
  const Agent agent{0};
  const auto ticket = admit(agent, 0, true);
  agent.sends() = {1, 10};
  launches.report_all(kStart + 2s);
  agent.sends() = {3, 21};
  launches.report_all(kStart + 4s);
  EXPECT_THAT(reports.at(0).ranks.at(0).calls, IsEmpty());
  EXPECT_TRUE(reports.at(0).ranks.at(0).has_gaps);
  EXPECT_THAT(reports.at(1).ranks.at(0).calls, ElementsAre(CallTotals{"MPI_Send", 1, 1, 0ns}));
}

TEST_F(LaunchesTest, ReportsValidlyWhateverASegmentHolds) {
  log::set_level(log::Level::kError);
  std::mt19937 random{1};
  int refused = 0;
  for (int round = 0; round < 4000; ++round) {
    const Agent agent{0};
    const auto words = agent.writer.header().end / 4;
    const auto damage = [&] {
      agent.writer.at<std::uint32_t>(random() % words * 4) = random() >> random() % 32;
    };
    for (int i = 0; i < 4; ++i) damage();
    try {
      const auto ticket = admit(agent);
      launches.report_all(kStart + 2s);
      for (int i = 0; i < 20; ++i) damage();
    } catch (const BadSegment&) {
      ++refused;
    }
    launches.report_ended(kStart + 3s);
  }
  EXPECT_GT(refused, 0);
  EXPECT_EQ(reports.size(), 2U * (4000 - refused));
}

TEST(SegmentReader, ReportsALongCallAsItLastsAndNotAgainWhenItEnds) {
  const Agent agent{0};
  const MappedSegment memory{agent.file.get()};
  reader::SegmentReader reader{memory.view(), nullptr};
  const auto at = [](std::chrono::nanoseconds time) { return reader::Moment{time}; };
  agent.writer.header().started_ns = 1000;
  reader.collect(at(2000ns));

  auto& thread = agent.writer.at<segment::ThreadRecord>(agent.thread);
  thread.since_ns = 2500;
  thread.call = agent.call;
  const RankActivity waiting = reader.collect(at(3000ns));
  EXPECT_EQ(waiting.elapsed, 1000ns);
  EXPECT_THAT(waiting.calls, ElementsAre(CallTotals{"MPI_Send", 0, 0, 500ns}));

  thread.call = 0;
  auto& size = agent.writer.at<segment::SizeRecord>(agent.size);
  size.tally = {1, 9};
  size.nanoseconds = 700;
  EXPECT_THAT(reader.collect(at(4000ns)).calls,
              ElementsAre(CallTotals{"MPI_Send", 1, 9, 200ns, {{4, 1, 9, 700ns}}}));
}

TEST(SegmentReader, StopsAtItsAllowanceAndGivesItBack) {
  Agent agent{0, 1 << 20};
  while (agent.writer.append(segment::PeerRecord{.tally = {1, 1}}) != 0) {
  }
  const MappedSegment memory{agent.file.get()};
  const auto allowance = std::make_shared<reader::Allowance>(64 << 10);
  {
    reader::SegmentReader reader{memory.view(), allowance};
    const RankActivity activity = reader.collect({});
    EXPECT_THAT(activity.peers.size(), testing::AllOf(testing::Gt(500), testing::Lt(2048)));
    EXPECT_TRUE(activity.has_gaps);
    EXPECT_THAT(reader.trouble(), testing::HasSubstr("more memory"));
    EXPECT_THROW((reader::SegmentReader{memory.view(), allowance}), BadSegment);
  }
  EXPECT_TRUE(allowance->draw(64 << 10));
}

}  // namespace
}  // namespace weft::node
