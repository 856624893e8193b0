#include <gmock/gmock.h>

#include "runtime/failure.h"
#include "storage/counter_store.h"
#include "storage/fabric_store.h"
#include "storage/report_store.h"
#include "tests/daemon/stored_history.h"

namespace weft::daemon {
namespace {

using namespace samples;
using storage::Connection;
using testing::ElementsAre;
using Samples = std::vector<PortSample>;

constexpr PortId kUplink{kLeft, 3};

class HistoryTest : public StoredHistory {
 protected:
  Samples stored(PortId port) {
    Samples all;
    ask([&](Connection& sql) {
      storage::read_port_samples(sql, "f", port, {at(-1000), at(1000)}, [&](auto some) {
        all.insert(all.end(), some.begin(), some.end());
      });
    });
    return all;
  }

  Job job(const std::string& id) {
    return ask([&](Connection& sql) { return storage::find_job(sql, {.id = id}); }).value().job;
  }
};

/// The uplink sends 1,000 bytes a second, among `others` idle ports.
Sweep sweep(int second, std::uint64_t others = 0) {
  Sweep made{.fabric = "f",
             .started = at(second),
             .samples = {sample(kUplink, second, (second + 100) * 1000UL)}};
  for (std::uint64_t i = 0; i < others; ++i)
    made.samples.push_back(sample({{0x1000 + i}, 1}, second, 0));
  return made;
}

TEST_F(HistoryTest, CommitsEachBatchOnceInAnyOrder) {
  for (const int sequence : {3, 1, 2})
    EXPECT_TRUE(commit(sequence, report("7", "a", 0, 0, 1, 1, 100)));
  for (const int sequence : {1, 2, 3})
    EXPECT_FALSE(commit(sequence, report("7", "a", 0, 0, 1, 1, 100)));
  const auto totals = ask([](Connection& sql) {
    return storage::job_totals(sql, storage::find_job(sql, {.id = "7"})->serial);
  });
  EXPECT_EQ(totals.at(0).ranks.at(0).peers.at(0).bytes, 300);
}

TEST_F(HistoryTest, ReadsTheSameSamplesBeforeAndAfterCompaction) {
  // Across midnight, with the fabric's size changing the sharding, and one sweep arriving late.
  Samples sent;
  for (int second = -70; second < 70; second += 5) {
    sent.push_back(sweep(second).samples[0]);
    if (second != 10) store(sweep(second, second % 20 == 0 ? 600 : 0));
  }
  roll_up_all();
  store(sweep(10));
  EXPECT_EQ(stored(kUplink), sent);
  roll_up_all();
  EXPECT_EQ(rows("staged_blocks"), 0);
  EXPECT_EQ(stored(kUplink), sent);

  Samples from_whole_fabric;
  ask([&](Connection& sql) {
    storage::read_fabric_samples(sql, "f", {at(-70), at(70)}, [&](auto series) {
      if (series[0].port == kUplink)
        std::ranges::copy(series, std::back_inserter(from_whole_fabric));
    });
  });
  EXPECT_EQ(from_whole_fabric, sent);
}

TEST_F(HistoryTest, LosesOnlyACorruptBlock) {
  store(sweep(1));
  store(sweep(61));
  roll_up_all();
  ask([](Connection& sql) {
    sql.query("UPDATE counter_blocks SET block = substr(block, 1, 9) WHERE window_start = $1",
              {at(0)});
  });
  EXPECT_EQ(stored(kUplink), sweep(61).samples);
  EXPECT_EQ(rows("corrupt_blocks"), 1);
}

TEST_F(HistoryTest, StoresOnlyChangesOfTopologyEvenWhenTheyComeLate) {
  auto nodes = two_switch_nodes();
  nodes.pop_back();
  nodes[0].ports.pop_back();
  const auto smaller = std::make_shared<const Topology>(nodes);
  store(TopologyRecord{"f", at(0), two_switches()});
  store(TopologyRecord{"f", at(20), two_switches()});
  EXPECT_EQ(rows("node_versions"), 6);
  EXPECT_EQ(past(15).topology(), *two_switches());

  store(TopologyRecord{"f", at(10), smaller});
  EXPECT_EQ(past(5).topology(), *two_switches());
  EXPECT_EQ(past(15).topology(), *smaller);
  EXPECT_EQ(past(25).topology(), *two_switches());
}

TEST_F(HistoryTest, StoresOnlyChangesOfRoutesEvenWhenTheyComeLate) {
  store(TopologyRecord{"f", at(0), two_switches()});
  for (const auto& [second, port] : {std::pair{0, 1}, {20, 1}, {30, 1}, {10, 2}}) {
    store(RoutesRecord{"f", at(second), {table(kLeft, {{0xa, port}})}});
  }
  EXPECT_EQ(rows("forwarding_tables"), 3);
  const auto port_at = [&](double second) { return past(second).routes->at(kLeft)->port_for(0xa); };
  EXPECT_THAT((std::array{port_at(5), port_at(15), port_at(35)}), ElementsAre(1, 2, 1));
}

TEST_F(HistoryTest, DoesNotTakeAnOldTableForConfirmedWhenTheNewOneIsStillToCome) {
  LiveState live;
  for (const Record& record :
       std::vector<Record>{TopologyRecord{"f", at(0), two_switches()},
                           RoutesRecord{"f", at(0), {table(kLeft, {{0xa, 1}})}},
                           RoutesRecord{"f", at(20), {}, {{kLeft, at(10)}}},
                           RoutesRecord{"f", at(10), {table(kLeft, {{0xa, 2}})}},
                           RoutesRecord{"f", at(30), {}, {{kLeft, at(10)}}}}) {
    live.apply(record, at(30));
    store(record);
  }
  for (const FabricView& view : {*live.view("f"), past(35)}) {
    EXPECT_EQ(view.routes->at(kLeft)->port_for(0xa), 2);
    EXPECT_EQ(view.oldest_table(), at(30));
  }
}

TEST_F(HistoryTest, ReplaysAPastMomentAsItWasLive) {
  LiveState live;
  const auto both = [&](const Record& record) {
    live.apply(record, at(30));
    store(record);
  };
  both(TopologyRecord{"f", at(0), two_switches()});
  both(RoutesRecord{"f", at(0), {two_switch_routes()[kLeft], two_switch_routes()[kRight]}});
  for (int second = 0; second <= 30; ++second) both(sweep(second));
  both(report("7", "a", 0, 10, 28, 1, 9000));
  both(report("7", "c", 1, 10, 28));
  for (int second = 31; second < 40; ++second) store(sweep(second));

  const FabricView then = *live.attributed_view("f", at(30.5));
  const FabricView replayed = past(30.5);
  const PortIndex uplink = *then.topology().index_of(kUplink);
  EXPECT_EQ((*replayed.ports)[uplink].last, (*then.ports)[uplink].last);
  EXPECT_EQ((*replayed.ports)[uplink].rates.xmit, BytesPerSecond{1000});
  EXPECT_NEAR(*replayed.attribution->ports[uplink].jobs.at(0).share, 17.0 * 500 / 27000, 1e-4);
  EXPECT_EQ(replayed.attribution->ports[uplink].jobs[0].share,
            then.attribution->ports[uplink].jobs.at(0).share);
}

TEST_F(HistoryTest, EndsAnUnscheduledJobWithItsLastRank) {
  const auto ending = [](NodeReport made, RankState state) {
    made.ranks[0].state = state;
    return made;
  };
  store(report("7", "a", 0, 0, 2));
  store(ending(report("7", "b", 1, 0, 3), RankState::kLost));
  EXPECT_EQ(job("7").state, "running");
  store(ending(report("7", "a", 0, 2, 4), RankState::kFinished));
  EXPECT_EQ(job("7").state, "failed");
  EXPECT_EQ(job("7").end, at(4));

  store(ending(report("8", "a", 0, 0, 2), RankState::kFinished));
  EXPECT_EQ(job("8").state, "running") << "its other rank has not been heard from";
  ask([](Connection& sql) { storage::close_silent_jobs(sql, at(900)); });
  EXPECT_EQ(job("8").state, "unknown");
}

TEST_F(HistoryTest, RefusesTheSchemaOfALaterRelease) {
  ask([](Connection& sql) { sql.query("INSERT INTO migrations VALUES (9999, 'future')"); });
  EXPECT_THAT([&] { ask(storage::migrate); },
              testing::ThrowsMessage<Failure>(testing::HasSubstr("run the newer release")));
}

}  // namespace
}  // namespace weft::daemon
