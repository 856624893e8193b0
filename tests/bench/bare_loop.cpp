// The least that a sweep could take: a ready-made request for every port, as many in flight as the
// collector has, no limit for each device, and no look at the replies. Prints each pass's seconds.

#include <fmt/core.h>

#include <exception>
#include <map>
#include <vector>

#include "collectors/fabric/discovery.h"
#include "collectors/fabric/umad_transport.h"

namespace weft::fabric {
namespace {

constexpr int kPasses = 9;

struct Datagram {
  Address to;
  Mad mad;
};

std::vector<Datagram> prepare(Transport& transport) {
  Engine engine{transport};
  Discovery discovery{engine, {}};
  while (!discovery.done()) engine.step(Instant::max());
  const auto survey = discovery.take();
  if (!survey) throw local_port_failure();
  // A device serves one request at a time, so each one's are spread evenly over the pass.
  const auto nodes = survey->topology->nodes();
  std::multimap<double, const Port*> ports;
  for (std::size_t n = 0; n < nodes.size(); ++n) {
    const double offset = static_cast<double>(n) / static_cast<double>(nodes.size());
    double turn = 0;
    for (const Port& port : nodes[n].ports)
      ports.emplace((turn++ + offset) / static_cast<double>(nodes[n].ports.size()), &port);
  }
  std::vector<Datagram> datagrams;
  for (const auto& [when, port] : ports) {
    const auto request =
        counter_get(port->lid, CounterAttribute::kPortCountersExtended, port->number);
    datagrams.push_back({address_of(request), encode(request, datagrams.size() + 1)});
  }
  return datagrams;
}

Seconds pass(Transport& transport, const std::vector<Datagram>& datagrams) {
  const Instant start = transport.now();
  const std::size_t window = Limits{}.counter_requests;
  Arrival arrival;
  for (std::size_t sent = 0, received = 0; received < datagrams.size();) {
    for (; sent < datagrams.size() && sent - received < window; ++sent) {
      if (!transport.send(datagrams[sent].to, datagrams[sent].mad, std::chrono::seconds{5})) {
        throw std::runtime_error("a request was not taken");
      }
    }
    if (!transport.receive(arrival, Instant::max())) continue;
    if (arrival.timed_out) throw std::runtime_error("a request timed out");
    ++received;
  }
  return transport.now() - start;
}

}  // namespace
}  // namespace weft::fabric

int main() try {
  using namespace weft::fabric;
  UmadTransport transport{choose_local_port("", std::nullopt)};
  const auto datagrams = prepare(transport);
  for (int i = 0; i < kPasses; ++i) fmt::print("{}\n", pass(transport, datagrams).count());
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
