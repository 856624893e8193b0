#include "tests/bench/accuracy/measurements.h"

#include <algorithm>
#include <cmath>

#include "model/rates.h"
#include "tests/bench/accuracy/dice.h"
#include "tools/sim/recorder.h"

namespace weft::accuracy {
namespace {

using namespace std::chrono_literals;

void blur(Sweep& sweep, const Noise& noise, Dice& dice) {
  sweep.failed += static_cast<std::uint32_t>(std::erase_if(
      sweep.samples, [&](const PortSample&) { return dice.chance(noise.lost_samples); }));
  sweep.duration = noise.jitter;
  for (PortSample& sample : sweep.samples) {
    sample.at += Milliseconds{dice.whole(0, static_cast<std::size_t>(noise.jitter.count()))};
  }
}

void take_off_headers(std::uint64_t& bytes, const Noise& noise) {
  bytes = static_cast<std::uint64_t>(static_cast<double>(bytes) * noise.payload);
}

/// False if the record is lost.
bool add_noise(Record& record, const Noise& noise, Dice& dice) {
  if (auto* sweep = std::get_if<Sweep>(&record)) {
    blur(*sweep, noise, dice);
    return !noise.lost_sweep || sweep->started != kStart + *noise.lost_sweep * 1s;
  }
  if (auto* report = std::get_if<NodeReport>(&record)) {
    for (RankActivity& rank : report->ranks) {
      for (PeerTraffic& peer : rank.peers) take_off_headers(peer.bytes, noise);
      for (CollectiveTraffic& each : rank.collectives) take_off_headers(each.bytes, noise);
    }
    return !dice.chance(noise.lost_reports);
  }
  if (auto* usage = std::get_if<UsageReport>(&record)) {
    take_off_headers(usage->lustre->read_bytes, noise);
    take_off_headers(usage->lustre->written_bytes, noise);
    return !dice.chance(noise.lost_reports);
  }
  return true;
}

/// By PortIndex, from each port's first and last reading in the last three seconds.
std::vector<PortRates> late_rates(const Topology& topology, const std::vector<Record>& records) {
  std::vector<const PortSample*> first(topology.port_count());
  std::vector<const PortSample*> last(topology.port_count());
  for (const Record& record : records) {
    const auto* sweep = std::get_if<Sweep>(&record);
    if (!sweep || sweep->started < kStart + kLength - 3s) continue;
    for (const PortSample& sample : sweep->samples) {
      const PortIndex port = *topology.index_of(sample.port);
      (first[port] ? last[port] : first[port]) = &sample;
    }
  }
  std::vector<PortRates> rates(topology.port_count());
  for (PortIndex port = 0; port < rates.size(); ++port) {
    if (last[port])
      rates[port] = rates_between(*first[port], *last[port], port_scale(topology, port));
  }
  return rates;
}

}  // namespace

std::vector<Record> measure(const Case& drawn) {
  sim::Recorder recorder{drawn.fabric(), drawn.scenario, {.start = kStart}};
  Dice dice{~drawn.seed};
  std::vector<Record> records;
  for (auto second = 0s; second <= kLength; ++second) {
    for (Record& record : recorder.next_sweep()) {
      if (add_noise(record, drawn.noise, dice)) records.push_back(std::move(record));
    }
  }
  return records;
}

Baselines apply_baselines(const Case& drawn, const std::vector<Record>& records) {
  const Topology& topology = drawn.site->fabric.topology();
  const std::vector<PortRates> rates = late_rates(topology, records);
  Baselines said;
  const auto most_stalled = std::ranges::max_element(rates, {}, &PortRates::stall);
  if (most_stalled->stall > 0) {
    said.waits_most = topology.id(static_cast<PortIndex>(most_stalled - rates.begin()));
  }
  double most = 0;
  for (const sim::Workload& workload : drawn.scenario.workloads) {
    if (!workload.job) continue;
    double sent = 0;
    for (const std::string& host : workload.hosts) {
      for (const PortIndex rail : std::ranges::find(drawn.site->hosts, host, &Host::name)->rails) {
        sent += rates[rail].xmit.value_or(BytesPerSecond{}).value;
      }
    }
    if (sent <= most) continue;
    most = sent;
    said.sends_most = workload.job->id;
  }
  return said;
}

}  // namespace weft::accuracy
