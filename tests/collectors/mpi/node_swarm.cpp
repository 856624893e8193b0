// node-swarm URL TOKEN_FILE NODES JOBS SECONDS: that many weft-nodes of 64 ranks, each with a
// connection of its own, and every 10 s a batch of MPI calls and one of usage. Prints how many
// pairs were stored, how many were refused, and the median, the 99th percentile and the most of the
// seconds that one took from the moment it was due.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <deque>
#include <random>
#include <thread>

#include "runtime/clock.h"
#include "wire/codec.h"
#include "wire/http_client.h"

namespace weft {
namespace {

using namespace std::chrono_literals;

constexpr std::uint32_t kRanksOnNode = 64;
constexpr Milliseconds kInterval = 10s;
constexpr std::size_t kSenders = 64;

/// A stencil code's: 12 functions with 21 ranges of sizes, 26 neighbours, and 3 collectives.
RankActivity activity_of(Rank rank, std::uint32_t world_size, std::mt19937_64& random) {
  const auto about = [&](std::uint64_t amount) { return amount + random() % amount; };
  RankActivity activity{.rank = rank, .elapsed = kInterval};
  for (const auto& [function, ranges] : {std::pair{"MPI_Send", 3},
                                         {"MPI_Isend", 6},
                                         {"MPI_Recv", 3},
                                         {"MPI_Irecv", 6},
                                         {"MPI_Bcast", 1},
                                         {"MPI_Allreduce", 2},
                                         {"MPI_Iprobe", 0},
                                         {"MPI_Wait", 0},
                                         {"MPI_Waitall", 0},
                                         {"MPI_Waitany", 0},
                                         {"MPI_Test", 0},
                                         {"MPI_Barrier", 0}}) {
    CallTotals& calls = activity.calls.emplace_back(
        CallTotals{function, about(1000), 0, std::chrono::nanoseconds(about(100'000'000))});
    for (int i = 0; i < ranges; ++i) {
      const auto range = static_cast<SizeRange>(4 + 3 * i);
      const std::uint64_t count = about(300);
      calls.sizes.push_back({range, count, about(count * smallest_in(range)),
                             std::chrono::nanoseconds(about(10'000'000))});
      calls.bytes += calls.sizes.back().bytes;
    }
  }
  for (int i = 0; i < 27; ++i) {
    const std::int64_t distance = (i % 3 - 1) + (i / 3 % 3 - 1) * 8 + (i / 9 - 1) * 64;
    if (distance != 0)
      activity.peers.push_back({.peer = Rank((rank + 2 * world_size + distance) % world_size),
                                .bytes = about(10'000'000),
                                .messages = about(100)});
  }
  for (const Collective operation :
       {Collective::kBarrier, Collective::kBroadcast, Collective::kAllreduce}) {
    const std::uint64_t calls = about(100);
    activity.collectives.push_back({{{0, world_size, 1}}, operation, 0, calls, 8 * calls});
  }
  activity.variables = {{"pml_ob1_unexpected_msgq_length", double(about(5)), 12},
                        {"pml_ob1_posted_recvq_length", double(about(13)), 26}};
  return activity;
}

/// Its neighbours move with it.
void renumber(RankActivity& activity, Rank rank, std::uint32_t world_size) {
  for (PeerTraffic& edge : activity.peers)
    edge.peer = (edge.peer + world_size - activity.rank + rank) % world_size;
  activity.rank = rank;
}

UsageReport usage_beside(const NodeReport& report, std::mt19937_64& random) {
  UsageReport usage{.job = report.job,
                    .host = report.host,
                    .uid = report.uid,
                    .user = report.user,
                    .period = report.period,
                    .total = {Milliseconds{}, 0},
                    .lustre = LustreIo{random() % 1'000'000'000, random() % 1'000'000'000},
                    .simulated = true};
  for (const RankActivity& rank : report.ranks) {
    const Usage own{kInterval - Milliseconds(random() % 500), (250'000 + random() % 50'000) * 4096};
    usage.ranks.push_back({rank.rank, own});
    usage.total = {*usage.total.cpu + *own.cpu, *usage.total.memory + *own.memory};
  }
  return usage;
}

std::string host_of(std::uint32_t node) { return fmt::format("n{:04}", node + 1); }

/// What the scheduler's prolog would have sent.
std::vector<Record> job_starts(std::uint32_t jobs, std::uint32_t nodes_in_job, Time at) {
  std::vector<Record> events;
  for (std::uint32_t job = 0; job < jobs; ++job) {
    JobEvent event{.kind = JobEvent::Kind::kStarted,
                   .at = at,
                   .key = {"", fmt::format("{}", job + 1)},
                   .user = "ada",
                   .uid = 1000,
                   .simulated = true};
    for (std::uint32_t i = 0; i < nodes_in_job; ++i)
      event.hosts.push_back(host_of(job * nodes_in_job + i));
    events.emplace_back(std::move(event));
  }
  return events;
}

int run(const wire::ServerAddress& server, std::uint32_t nodes, std::uint32_t jobs,
        std::chrono::seconds length) {
  const std::uint32_t nodes_in_job = nodes / jobs;
  std::deque<wire::HttpClient> clients;
  for (std::uint32_t node = 0; node < nodes; ++node) clients.emplace_back(server);
  std::vector<double> delays(nodes * (length / kInterval));
  std::atomic<std::size_t> refused = 0;
  const Time start = now() + 1s;

  const Batch starts{fmt::format("swarm-{}", unix_ms(start)), 1,
                     job_starts(jobs, nodes_in_job, start - kInterval)};
  if (clients[0].post("/api/v1/ingest", wire::encode(starts), 60s).status >= 300) return 1;

  const auto send = [&](std::size_t turn, std::vector<RankActivity>& ranks,
                        std::mt19937_64& random) {
    const auto node = static_cast<std::uint32_t>(turn % nodes);
    const Time due = start + kInterval * (turn / nodes) + kInterval * node / nodes;
    NodeReport report{.job = {"", fmt::format("{}", node / nodes_in_job + 1)},
                      .step = "0",
                      .host = host_of(node),
                      .uid = 1000,
                      .user = "ada",
                      .library = "Open MPI v4.1.4",
                      .world_size = nodes_in_job * kRanksOnNode,
                      .period = {due - kInterval, due},
                      .simulated = true};
    report.ranks = std::move(ranks);
    for (Rank next = node % nodes_in_job * kRanksOnNode; RankActivity & activity : report.ranks)
      renumber(activity, next++, report.world_size);
    const std::string sender = fmt::format("swarm-{}-{}", unix_ms(start), node);
    const std::string usage =
        wire::encode({sender, turn / nodes * 2 + 1, {usage_beside(report, random)}});
    Batch calls{sender, turn / nodes * 2 + 2};
    calls.records.emplace_back(std::move(report));
    const std::array batches{usage, wire::encode(calls)};
    ranks = std::move(std::get<NodeReport>(calls.records[0]).ranks);
    std::this_thread::sleep_until(due);
    for (const std::string& batch : batches) {
      for (; clients[node].post("/api/v1/ingest", batch, 60s).status >= 300;
           std::this_thread::sleep_for(1s))
        ++refused;
    }
    delays[turn] = Seconds{now() - due}.count();
  };
  {
    std::vector<std::jthread> senders;
    senders.reserve(kSenders);
    for (std::size_t sender = 0; sender < kSenders; ++sender) {
      senders.emplace_back([&, sender] {
        std::mt19937_64 random{sender};
        // Made once, since the nodes of a real cluster do not take the server's processors.
        std::vector<RankActivity> ranks;
        ranks.reserve(kRanksOnNode);
        for (Rank rank = 0; rank < kRanksOnNode; ++rank)
          ranks.push_back(activity_of(rank, nodes_in_job * kRanksOnNode, random));
        for (std::size_t turn = 0; turn < delays.size(); ++turn) {
          if (turn % nodes % kSenders == sender) send(turn, ranks, random);
        }
      });
    }
  }
  std::ranges::sort(delays);
  fmt::print("{} {} {} {} {}\n", delays.size(), refused.load(), delays[delays.size() / 2],
             delays[delays.size() * 99 / 100], delays.back());
  return 0;
}

}  // namespace
}  // namespace weft

int main(int argc, char** argv) {
  if (argc != 6) return 2;
  return weft::run({argv[1], argv[2]}, std::stoul(argv[3]), std::stoul(argv[4]),
                   std::chrono::seconds{std::stol(argv[5])});
}
