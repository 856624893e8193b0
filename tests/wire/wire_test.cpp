#include <gmock/gmock.h>

#include <random>

#include "runtime/compression.h"
#include "tests/support/golden.h"
#include "tests/support/samples.h"
#include "tests/support/scratch_directory.h"
#include "wire/codec.h"
#include "wire/spool.h"

namespace weft::wire {
namespace {

using namespace samples;
using testing::HasSubstr;
using testing::ThrowsMessage;

const JobEvent kEvent{JobEvent::Kind::kEnded,
                      at(9),
                      {"lab", "42", 2},
                      "melt",
                      "ada",
                      0,
                      "physics",
                      "main",
                      {"a", "b"},
                      "timeout",
                      true,
                      true};

Sweep sweep() {
  return {"main",
          at(1),
          std::chrono::microseconds{1234},
          3,
          {sample({kRight, 1}, 1.001, ~std::uint64_t{0}, 0xffffffff), sample({kA, 1}, 1, 0)},
          Milliseconds{500},
          {1, 2, 3, 4, 5, 6, 7, 8, 9}};
}

Batch one_of_each() {
  return {"sender",
          77,
          {TopologyRecord{"main", at(0), two_switches(), SubnetManager{kA, 0xa}, true},
           RoutesRecord{"main", at(0.5), {two_switch_routes()[kRight]}, {{kLeft, at(0.25)}}},
           sweep(), kEvent, full_report()}};
}

void expect_one_of_each(const Batch& batch) {
  EXPECT_EQ(batch.sender, "sender");
  EXPECT_EQ(batch.sequence, 77);
  ASSERT_EQ(batch.records.size(), 5);
  EXPECT_EQ(*std::get<TopologyRecord>(batch.records[0]).topology, *two_switches());
  EXPECT_EQ(std::get<TopologyRecord>(batch.records[0]).manager, (SubnetManager{kA, 0xa}));
  EXPECT_TRUE(std::get<TopologyRecord>(batch.records[0]).imported);
  EXPECT_EQ(std::get<RoutesRecord>(batch.records[1]).unchanged,
            (std::vector<UnchangedTable>{{kLeft, at(0.25)}}));
  EXPECT_EQ(std::get<RoutesRecord>(batch.records[1]).at, at(0.5));
  EXPECT_EQ(*std::get<RoutesRecord>(batch.records[1]).tables.at(0), *two_switch_routes()[kRight]);
  EXPECT_EQ(std::get<Sweep>(batch.records[2]), sweep());
  EXPECT_EQ(std::get<JobEvent>(batch.records[3]), kEvent);
  EXPECT_EQ(std::get<NodeReport>(batch.records[4]), full_report());
}

TEST(Codec, KeepsEveryField) { expect_one_of_each(decode(encode(one_of_each()))); }

TEST(Codec, ReadsTheFirstVersion) {
  expect_one_of_each(decode(golden("batch-1.bin", encode(one_of_each()))));
}

TEST(Codec, KeepsWhatSchedulersAndKernelsSay) {
  JobEvent accounted = kEvent;
  accounted.began = at(2);
  accounted.attempt_unknown = true;
  accounted.aliases = {"40_2"};
  const JobRoster roster{"lab", at(3), {{"lab", "42", 2}}};
  const UsageReport usage{.job = kEvent.key,
                          .host = "a",
                          .uid = 7,
                          .user = "ada",
                          .program = "melt",
                          .period = {at(1), at(2)},
                          .total = {Milliseconds{0}, std::nullopt},
                          .ranks = {{3, {std::nullopt, 4096}}},
                          .lustre = LustreIo{1, 2, true},
                          .last = true};
  const HostAdapters adapters{"a", at(4), {{kA, "mlx5_0"}}};
  const Batch batch =
      decode(golden("batch-2.bin", encode({"s", 1, {accounted, roster, usage, adapters}})));
  EXPECT_EQ(std::get<JobEvent>(batch.records.at(0)), accounted);
  EXPECT_EQ(std::get<JobRoster>(batch.records.at(1)), roster);
  EXPECT_EQ(std::get<UsageReport>(batch.records.at(2)), usage);
  EXPECT_EQ(std::get<HostAdapters>(batch.records.at(3)), adapters);
  EXPECT_EQ(std::get<UsageReport>(decode(encode({"s", 1, {usage}})).records.at(0)), usage);
}

TEST(Codec, MendsTextThatIsNotUtf8) {
  JobEvent event = kEvent;
  event.name = "caf\xe9";
  EXPECT_EQ(std::get<JobEvent>(decode(encode({"s", 1, {event}})).records[0]).name, "caf\uFFFD");
}

TEST(Codec, SaysWhatIsWrongWithABatch) {
  const auto refused = [](const std::string& bytes, const char* cause) {
    EXPECT_THAT([&] { decode(bytes); }, ThrowsMessage<BadBatch>(HasSubstr(cause)));
  };
  const std::string whole = encode(one_of_each());
  refused("", "zstd");
  refused(whole.substr(0, whole.size() - 5), "cannot be unpacked");
  refused(compress(""), "schema");
  refused(compress("some other file"), "schema");
  refused(encode({"s", 1, {Sweep{.fabric = "../etc"}}}), "fabric name");
  refused(encode({"s", 1, {JobEvent{}}}), "no id");
  refused(encode({"s", 1, {report("1", "a", 0, 5, 4)}}), "ends before");
}

TEST(Codec, SurvivesDamageBehindTheChecksum) {
  const std::string whole = decompress(encode(one_of_each()), kLargestUnpackedBatch);
  std::mt19937 random{1};
  int refused = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::string damaged = whole;
    damaged[random() % damaged.size()] = static_cast<char>(random());
    try {
      decode(compress(damaged));
    } catch (const BadBatch&) {
      ++refused;
    } catch (const BatchFromNewerSender&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 1000);
}

TEST(Spool, HandsItsBatchesToTheNextRunOldestFirst) {
  const ScratchDirectory directory;
  Spool first{directory.path()};
  first.append({sweep()});
  first.append({kEvent});

  Spool second{directory.path()};
  const Batch oldest = decode(*second.read(*second.oldest()));
  EXPECT_EQ(oldest.sequence, 1);
  second.remove(*second.oldest());
  EXPECT_EQ(decode(*second.read(*second.oldest())).sequence, 2);
  EXPECT_NE(decode(second.seal({})).sender, oldest.sender);
  EXPECT_EQ(Spool{directory.path()}.size(), 1);
}

TEST(Spool, DropsTheOldestWhenFull) {
  const ScratchDirectory directory;
  Spool spool{directory.path(), 1000};
  for (int i = 0; i < 20; ++i) spool.append({kEvent});
  EXPECT_GT(spool.dropped(), 10);
  EXPECT_EQ(spool.dropped() + spool.size(), 20);
  EXPECT_EQ(decode(*spool.read(*spool.oldest())).sequence, spool.dropped() + 1);
}

}  // namespace
}  // namespace weft::wire
