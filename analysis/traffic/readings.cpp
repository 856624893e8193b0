#include "analysis/traffic/readings.h"

#include <algorithm>
#include <limits>

namespace weft::analysis {
namespace {

constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();
constexpr int kMostMissedIntervals = 3;

double value_of(std::optional<BytesPerSecond> rate) { return rate ? rate->value : kUnknown; }

/// Healthy ports wait a little for each byte, as bursts meet. How much is learnt from the ports
/// that send, and is taken off every port's wait.
void discount_usual_wait(Readings& readings) {
  constexpr double kSending = 0.02;
  constexpr double kMostUsualWait = 0.05;
  constexpr std::size_t kFewestPorts = 16;
  std::vector<double> waits;
  for (PortIndex port = 0; port < readings.size(); ++port) {
    if (readings.utilization(port) > kSending && readings.lost[port] >= 0)
      waits.push_back(readings.lost[port] / readings.sent[port]);
  }
  if (waits.size() < kFewestPorts) return;
  const auto usual = waits.begin() + std::ptrdiff_t(waits.size() * 2 / 5);
  std::ranges::nth_element(waits, usual);
  if (*usual > kMostUsualWait) return;
  for (PortIndex port = 0; port < readings.size(); ++port) {
    double& lost = readings.lost[port];
    if (lost > 0) lost = std::max(0.0, lost - *usual * known_or(readings.sent[port], 0));
  }
}

}  // namespace

Readings read_ports(const FabricView& before, const Readings& earlier, const FabricView& after) {
  const Topology& topology = after.topology();
  const bool comparable = before.layout && before.layout->topology == after.layout->topology;
  const std::vector<double> unknown(topology.port_count(), kUnknown);
  Readings readings{unknown, unknown, unknown};
  std::vector<double> received = unknown;
  for (PortIndex port = 0; port < readings.size(); ++port) {
    const PortScale& scale = after.layout->scales[port];
    const PortState& state = (*after.ports)[port];
    const bool spanned = comparable && state.last && (*before.ports)[port].last;
    const PortRates rates =
        spanned ? rates_between(*(*before.ports)[port].last, *state.last, scale) : state.rates;
    readings.capacity[port] = value_of(scale.capacity);
    readings.sent[port] = value_of(rates.xmit);
    readings.lost[port] = rates.stall.value_or(kUnknown) * readings.capacity[port];
    received[port] = value_of(rates.rcv);
  }

  discount_usual_wait(readings);

  const Time end = after.last_sweep->ended();
  const bool remembered = comparable && earlier.size() == readings.size();
  for (PortIndex port = 0; port < readings.size(); ++port) {
    readings.sent[port] = known_or(readings.sent[port], received[topology.peer(port)]);
    const auto& last = (*after.ports)[port].last;
    if (!remembered || !last || last->at >= after.last_sweep->started) continue;
    if (end - last->at > (kMostMissedIntervals + 1) * (end - before.last_sweep->ended())) continue;
    readings.sent[port] = known_or(readings.sent[port], earlier.sent[port]);
    readings.lost[port] = known_or(readings.lost[port], earlier.lost[port]);
  }
  return readings;
}

}  // namespace weft::analysis
