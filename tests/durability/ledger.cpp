// A sender that writes down what it sends, and a reader of what was stored, for tests to compare.
//
//   weft-ledger send NAME SPOOL FIRST COUNT MILLISECONDS SWITCHES
//     Batch N has a sweep of the fabric NAME and a report of the job NAME. It prints `N TIME BYTES`
//     before each batch and `kept N` after it. With a COUNT other than 0 a scheduler's events frame
//     the batches. It runs until it is signalled.
//   weft-ledger read NAME DATABASE
//     Prints `N TIME SAMPLES` for the stored samples that are exactly as sent, and `wrong` for
//     others.
//   weft-ledger tally NAME DATABASE
//     For any fabric. Prints `GUID PORT SAMPLES REPEATS WORDS` for each port: how many samples are
//     stored, how many of those are no later than the one before, and the last one's PortXmitData.

#include <fmt/core.h>

#include <cstdlib>
#include <map>

#include "runtime/clock.h"
#include "runtime/stop_signal.h"
#include "storage/counter_store.h"
#include "wire/sender.h"

namespace weft {
namespace {

constexpr PortNumber kHostsPerSwitch = 16;
constexpr std::uint64_t kWordsPerBatch = 1'000'000;

std::shared_ptr<const Topology> make_topology(const std::string& name, unsigned switches) {
  constexpr LinkRate kRate{4, LinkSpeed::kEdr};
  std::vector<Node> nodes;
  for (unsigned s = 1; s <= switches; ++s) {
    Node leaf{.guid = {s << 8}, .kind = NodeKind::kSwitch, .port_count = kHostsPerSwitch};
    for (PortNumber p = 1; p <= kHostsPerSwitch; ++p) {
      const Guid host{leaf.guid.value + p};
      leaf.ports.push_back({.number = p, .guid = leaf.guid, .rate = kRate, .peer = {host, 1}});
      nodes.push_back(
          {.guid = host,
           .description = fmt::format("{}{}x{} mlx5_0", name, s, p),
           .port_count = 1,
           .ports = {{.number = 1, .guid = host, .rate = kRate, .peer = {leaf.guid, p}}}});
    }
    nodes.push_back(std::move(leaf));
  }
  return std::make_shared<const Topology>(std::move(nodes));
}

/// The packet counter tells the batch's number, and that and the port tell the rest.
PortSample make_sample(PortId port, std::uint64_t number, Time at) {
  PortSample sample{.port = port, .at = at};
  const std::uint64_t noise = (number + port.guid.value + port.port) * 0x9e3779b97f4a7c15 >> 48;
  sample.set(Counter::kXmitPackets, number);
  sample.set(Counter::kXmitData, number * kWordsPerBatch);
  sample.set(Counter::kRcvData, number * kWordsPerBatch + noise);
  return sample;
}

void say(const std::string& line) {
  std::fputs((line + '\n').c_str(), stdout);
  std::fflush(stdout);
}

void send(const std::vector<std::string>& words) {
  const StopSignal stop;
  const std::string& name = words.at(2);
  const std::string host = name + "1x1";
  const std::uint64_t first = std::stoull(words.at(4));
  const std::uint64_t count = std::stoull(words.at(5));
  const Milliseconds interval{std::stoi(words.at(6))};
  const auto topology = make_topology(name, std::stoi(words.at(7)));
  const auto setting = [](const char* key) {
    const char* value = std::getenv(key);
    return value == nullptr ? "" : value;
  };
  wire::Sender sender{{setting("WEFT_SERVER"), setting("WEFT_TOKEN_FILE")}, words.at(3)};

  Time last = now();
  JobEvent event{.at = last, .key = {.id = name}, .hosts = {host}};
  sender.send({TopologyRecord{name, last, topology}});
  if (count > 0) sender.send({event});
  for (std::uint64_t n = first; (count == 0 || n < first + count) && !stop.wait_for(interval);
       ++n) {
    const Time at = now();
    Sweep sweep{.fabric = name, .started = at, .interval = interval};
    for (PortIndex port = 0; port < topology->port_count(); ++port) {
      sweep.samples.push_back(make_sample(topology->id(port), n, at));
    }
    const std::uint64_t bytes = (n + 1) * 0x9e3779b97f4a7c15 >> 24;
    const NodeReport report{.job = event.key,
                            .host = host,
                            .world_size = 1,
                            .period = {std::exchange(last, at), at},
                            .ranks = {{.calls = {{"MPI_Send", 1, bytes}}}}};
    say(fmt::format("{} {} {}", n, unix_ms(at), bytes));
    sender.send({std::move(sweep), report});
    say(fmt::format("kept {}", n));
  }
  event.kind = JobEvent::Kind::kEnded;
  event.at = now();
  if (count > 0) sender.send({event});
  say("done");
  stop.wait();
}

void read(const std::vector<std::string>& words) {
  storage::Connection sql{words.at(3)};
  std::map<std::pair<std::uint64_t, Time>, std::size_t> found;
  const TimeRange range{now() - std::chrono::hours{12}, now() + std::chrono::hours{12}};
  storage::read_fabric_samples(sql, words.at(2), range, [&](std::span<const PortSample> series) {
    for (const PortSample& sample : series) {
      const std::uint64_t number = sample.get(Counter::kXmitPackets).value_or(0);
      if (sample != make_sample(sample.port, number, sample.at)) say("wrong");
      ++found[{number, sample.at}];
    }
  });
  for (const auto& [key, samples] : found) {
    say(fmt::format("{} {} {}", key.first, unix_ms(key.second), samples));
  }
}

void tally(const std::vector<std::string>& words) {
  struct Tally {
    std::size_t samples = 0;
    std::size_t repeats = 0;
    Time last;
    std::uint64_t sent = 0;
  };
  storage::Connection sql{words.at(3)};
  std::map<PortId, Tally> ports;
  const TimeRange range{now() - std::chrono::days{7}, now()};
  storage::read_fabric_samples(sql, words.at(2), range, [&](std::span<const PortSample> series) {
    if (series.empty()) return;
    Tally& port = ports[series.front().port];
    port.samples += series.size();
    for (const PortSample& sample : series) {
      if (std::exchange(port.last, sample.at) >= sample.at) ++port.repeats;
    }
    port.sent = series.back().get(Counter::kXmitData).value_or(0);
  });
  for (const auto& [id, port] : ports) {
    say(fmt::format("{} {} {} {} {}", id.guid.value, id.port, port.samples, port.repeats,
                    port.sent));
  }
}

}  // namespace
}  // namespace weft

int main(int argc, char** argv) try {
  const std::vector<std::string> words{argv, argv + argc};
  const std::map<std::string, void (*)(const std::vector<std::string>&)> verbs{
      {"send", weft::send}, {"read", weft::read}, {"tally", weft::tally}};
  verbs.at(words.at(1))(words);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
