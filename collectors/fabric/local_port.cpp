#include "collectors/fabric/local_port.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string_view>
#include <vector>

#include "collectors/fabric/ib_headers.h"
#include "runtime/failure.h"

namespace weft::fabric {
namespace {

/// From the most useful to the least.
enum class Condition { kActive, kActiveWithoutSmps, kUnmanaged, kDown, kEthernet };

struct Candidate {
  LocalPort port;
  Condition condition;
};

Condition condition_of(const umad_port_t& port) {
  if (std::string_view{port.link_layer} == "Ethernet") return Condition::kEthernet;
  if (port.state <= IB_LINK_DOWN) return Condition::kDown;
  if (port.state < IB_LINK_ACTIVE) return Condition::kUnmanaged;
  const bool smps = (port.capmask & IB_PORT_CAP_SM_DISAB) == 0;
  return smps ? Condition::kActive : Condition::kActiveWithoutSmps;
}

std::vector<Candidate> list_ports() {
  constexpr int kMostAdapters = 256;
  char names[kMostAdapters][UMAD_CA_NAME_LEN] = {};
  const int count = umad_init() < 0 ? 0 : umad_get_cas_names(names, kMostAdapters);
  std::vector<Candidate> candidates;
  for (int i = 0; i < count; ++i) {
    // On a host with no adapter libibumad makes up a name, which then fails here.
    umad_ca_t adapter{};
    if (umad_get_ca(names[i], &adapter) < 0) continue;
    for (const umad_port_t* port : adapter.ports) {
      if (port != nullptr) candidates.push_back({{names[i], port->portnum}, condition_of(*port)});
    }
    umad_release_ca(&adapter);
  }
  return candidates;
}

void keep_adapter(std::vector<Candidate>& candidates, const std::string& adapter) {
  std::set<std::string> names;
  for (const auto& candidate : candidates) names.insert(candidate.port.adapter);
  if (!names.contains(adapter)) {
    throw Failure(fmt::format("this host has no adapter named '{}'", adapter),
                  fmt::format("give --ca one of: {}", fmt::join(names, ", ")));
  }
  std::erase_if(candidates, [&](const Candidate& each) { return each.port.adapter != adapter; });
}

void keep_port(std::vector<Candidate>& candidates, int number, const std::string& owner) {
  std::set<int> numbers;
  for (const auto& candidate : candidates) numbers.insert(candidate.port.number);
  if (!numbers.contains(number)) {
    throw Failure(fmt::format("{} has no port {}", owner, number),
                  fmt::format("give --port one of: {}", fmt::join(numbers, ", ")));
  }
  std::erase_if(candidates, [&](const Candidate& each) { return each.port.number != number; });
}

}  // namespace

std::string to_string(const LocalPort& port) {
  return fmt::format("{} port {}", port.adapter, port.number);
}

LocalPort choose_local_port(const std::string& adapter, std::optional<int> number) {
  auto candidates = list_ports();
  if (candidates.empty()) {
    throw Failure("this host has no InfiniBand adapter",
                  "run on a host that has one and has its driver loaded, or under weft-sim");
  }
  if (!adapter.empty()) keep_adapter(candidates, adapter);
  if (number) keep_port(candidates, *number, adapter.empty() ? "this host" : adapter);

  const Candidate& best = *std::ranges::min_element(candidates, {}, &Candidate::condition);
  const std::string name = to_string(best.port);
  switch (best.condition) {
    case Condition::kEthernet:
      throw Failure(
          name + " is Ethernet, not InfiniBand",
          "choose an InfiniBand port with --ca and --port, or run on a host that has one");
    case Condition::kDown:
      throw Failure(name + " is down",
                    "check its cable, or choose another port with --ca and --port");
    case Condition::kUnmanaged:
      throw Failure(name + " has a link but is not active",
                    "start a subnet manager, such as opensm, on that fabric");
    default:
      return best.port;
  }
}

}  // namespace weft::fabric
