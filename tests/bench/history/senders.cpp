#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <future>
#include <thread>

#include "model/hosts.h"
#include "runtime/clock.h"
#include "tests/bench/history/tasks.h"
#include "wire/codec.h"
#include "wire/sender.h"

namespace weft::bench {
namespace {

using namespace std::chrono_literals;

constexpr auto kReportPeriod = 2s;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

wire::ServerAddress server_address() {
  return {variable("WEFT_SERVER"), variable("WEFT_TOKEN_FILE")};
}

class Poster {
 public:
  explicit Poster(const char* name) : sender_(fmt::format("{}-{}", name, unix_ms(now()))) {}

  std::string encode(std::vector<Record> records) {
    return wire::encode({sender_, ++sequence_, std::move(records)});
  }

  /// Tries again, as a sender would, while weftd says that it is busy.
  void post(const std::string& batch) {
    while (true) {
      const wire::Reply reply = client_.post("/api/v1/ingest", batch, 2min);
      if (reply.status == 204) return;
      if (reply.status != 503) throw std::runtime_error("weftd answered " + reply.body);
      std::this_thread::sleep_for(100ms);
    }
  }

  void send(std::vector<Record> records) { post(encode(std::move(records))); }

 private:
  std::string sender_;
  std::uint64_t sequence_ = 0;
  wire::HttpClient client_{server_address()};
};

std::vector<Record> start_jobs(const Topology& topology, unsigned count, Time at) {
  std::vector<std::string> hosts;
  const HostDirectory directory{topology};
  for (const auto& [key, host] : directory.all()) hosts.push_back(host.name);
  std::vector<Record> jobs;
  for (std::size_t job = 0; job < count; ++job) {
    const auto first = hosts.begin() + static_cast<std::ptrdiff_t>(hosts.size() / count * job);
    jobs.emplace_back(JobEvent{.at = at,
                               .key = {"bench", std::to_string(job + 1)},
                               .name = "ring",
                               .user = fmt::format("user{}", job % 50),
                               .hosts = {first, first + std::ssize(hosts) / count},
                               .simulated = true});
  }
  return jobs;
}

/// Each host has a rank, which sends to the next.
std::vector<NodeReport> ring_reports(const std::vector<Record>& jobs, std::size_t most) {
  std::vector<NodeReport> reports;
  for (const Record& record : jobs) {
    const auto& job = std::get<JobEvent>(record);
    const auto size = static_cast<Rank>(job.hosts.size());
    for (Rank rank = 0; rank < size && reports.size() < most; ++rank) {
      NodeReport& report = reports.emplace_back(NodeReport{
          .job = job.key, .host = job.hosts[rank], .world_size = size, .simulated = true});
      RankActivity& activity = report.ranks.emplace_back(RankActivity{.rank = rank});
      activity.calls.push_back({"MPI_Sendrecv", 1000, 1 << 30, 100ms});
      activity.peers.push_back({.peer = (rank + 1) % size, .bytes = 1 << 30, .messages = 1000});
    }
  }
  return reports;
}

/// Returns how far behind it ended.
Seconds report_until(std::vector<NodeReport> reports, Time start, Time end) {
  Poster poster{reports[0].host.c_str()};
  Seconds behind{};
  for (Time round = start; round + kReportPeriod < end; round += kReportPeriod) {
    for (std::ptrdiff_t i = 0; i < std::ssize(reports); ++i) {
      const Time due = round + Milliseconds{kReportPeriod} * i / std::ssize(reports);
      std::this_thread::sleep_until(due);
      if (now() > end) return end - due;
      reports[i].period = {due - kReportPeriod, due};
      poster.send({reports[i]});
      behind = now() - due;
    }
  }
  return behind;
}

}  // namespace

void send_backlog(NoisyFabric& fabric, Sweeps sweeps) {
  constexpr int kSingly = 60;
  Poster poster{"backlog"};
  poster.send(fabric.structure(sweeps.start - 1s));
  std::vector<std::string> first(kSingly);
  for (int i = 0; i < kSingly; ++i) first[i] = poster.encode({fabric.next_sweep(sweeps.at(i))});
  const std::filesystem::path directory = variable("WEFT_BENCH_SPOOL");
  constexpr auto kNoLimit = std::numeric_limits<std::uint64_t>::max();
  std::string last;
  {
    wire::Spool spool{directory, kNoLimit};
    for (int i = kSingly; i < sweeps.count; ++i)
      last = spool.append({fabric.next_sweep(sweeps.at(i))});
  }

  ::sync();  // A real spool is written over a long time, and on another host's disk.

  const Time began = now();
  for (const std::string& batch : first) poster.post(batch);
  const Time draining = now();
  const wire::Sender sender{server_address(), directory, kNoLimit};
  while (std::filesystem::exists(directory / last)) std::this_thread::sleep_for(5ms);
  const auto ports = static_cast<double>(fabric.topology().port_count());
  fmt::print(R"({{"began": {}, "ports": {}, "singly": {}, "spooled": {}}})", unix_seconds(began),
             ports, ports * kSingly / Seconds{draining - began}.count(),
             ports * (sweeps.count - kSingly) / Seconds{now() - draining}.count());
}

void send_reports(const NoisyFabric& fabric, Sweeps during, unsigned jobs) {
  Poster poster{"reports"};
  std::vector<Record> events = start_jobs(fabric.topology(), jobs, during.start);
  poster.send(events);
  for (NodeReport& report : ring_reports(events, fabric.topology().nodes().size())) {
    std::vector<Record> batch;
    for (Time from = during.start; from < during.at(during.count); from += kReportPeriod) {
      report.period = {from, from + kReportPeriod};
      batch.emplace_back(report);
    }
    poster.send(std::move(batch));
  }
  for (Record& record : events) {
    auto& event = std::get<JobEvent>(record);
    event.kind = JobEvent::Kind::kEnded;
    event.at = during.at(during.count);
    event.state = "completed";
  }
  poster.send(events);
}

void send_live(NoisyFabric& fabric, int seconds, int skipped, unsigned jobs, unsigned agents) {
  constexpr std::size_t kConnections = 8;
  for (int i = 0; i < skipped; ++i) fabric.next_sweep({});
  Poster poster{"live"};
  if (skipped == 0) poster.send(fabric.structure(now()));
  const std::vector<Record> starts = start_jobs(fabric.topology(), jobs, now() - kReportPeriod);
  for (const Record& start : starts) poster.send({start});

  const Sweeps sweeps{now(), seconds};
  std::vector<std::vector<NodeReport>> shares(std::min<std::size_t>(kConnections, agents));
  std::size_t dealt = 0;
  for (const NodeReport& report : ring_reports(starts, agents))
    shares[dealt++ % shares.size()].push_back(report);
  std::vector<std::future<Seconds>> reporters;
  reporters.reserve(shares.size());
  for (const auto& share : shares) {
    reporters.push_back(
        std::async(std::launch::async, report_until, share, sweeps.start, sweeps.at(seconds)));
  }
  fmt::print("started\n");
  if (std::fflush(stdout) != 0) throw std::runtime_error("nobody reads the figures");

  // From the end of each sweep until it is committed.
  std::vector<double> delays;
  for (int i = 0; i < seconds; ++i) {
    const Sweep& sweep = fabric.next_sweep(sweeps.at(i));
    const std::string batch = poster.encode({sweep});
    const auto ended = sweep.started + sweep.duration;
    std::this_thread::sleep_until(ended);
    poster.post(batch);
    delays.push_back(Seconds{now() - ended}.count());
  }
  Seconds behind{};
  for (auto& reporter : reporters) behind = std::max(behind, reporter.get());
  fmt::print("{{\"delays\": [{}], \"reports_behind\": {}}}\n", fmt::join(delays, ","),
             behind.count());
}

}  // namespace weft::bench
