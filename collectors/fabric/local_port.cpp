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
  Attachment attachment;
};

Condition condition_of(const umad_port_t& port) {
  if (std::string_view{port.link_layer} == "Ethernet") return Condition::kEthernet;
  if (port.state <= IB_LINK_DOWN) return Condition::kDown;
  if (port.state < IB_LINK_ACTIVE) return Condition::kUnmanaged;
  const bool smps = (port.capmask & IB_PORT_CAP_SM_DISAB) == 0;
  return smps ? Condition::kActive : Condition::kActiveWithoutSmps;
}

Candidate candidate_of(const std::string& adapter, const umad_port_t& port) {
  const LocalPort name{adapter, port.portnum};
  return {name,
          condition_of(port),
          {name, name, {be64toh(port.port_guid)}, {port.pkeys, port.pkeys + port.pkeys_size}}};
}

/// A port that takes no SMPs may share its GUID with a port of another device, which takes only
/// those. Either then stands for both.
void pair_up(std::vector<Candidate>& candidates) {
  for (Candidate& general : candidates) {
    if (general.condition != Condition::kActiveWithoutSmps) continue;
    const auto is_twin = [&](const Candidate& other) {
      return other.attachment.port_guid == general.attachment.port_guid &&
             other.port.adapter != general.port.adapter && other.condition != Condition::kDown &&
             other.condition != Condition::kActiveWithoutSmps;
    };
    for (Candidate& twin : candidates) {
      if (general.attachment.port_guid == Guid{} || !is_twin(twin)) continue;
      if (general.condition != Condition::kActive) general.attachment.smps = twin.port;
      twin.attachment = general.attachment;
      twin.attachment.smps = twin.port;
      twin.condition = general.condition = Condition::kActive;
    }
  }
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
      if (port != nullptr) candidates.push_back(candidate_of(names[i], *port));
    }
    umad_release_ca(&adapter);
  }
  pair_up(candidates);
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

int Attachment::partition_index(std::uint16_t key) const {
  constexpr unsigned kFullMember = 0x8000;
  for (const unsigned wanted : {key | kFullMember, key & ~kFullMember}) {
    const auto found = std::ranges::find(partition_keys, wanted);
    if (found != partition_keys.end()) return static_cast<int>(found - partition_keys.begin());
  }
  std::set<std::uint16_t> held{partition_keys.begin(), partition_keys.end()};
  held.erase(0);
  throw Failure(fmt::format("{} is not in partition {:#06x}", to_string(counters), key),
                fmt::format("give --pkey one of: {:#06x}", fmt::join(held, ", ")));
}

Attachment choose_local_port(const std::string& adapter, std::optional<int> number) {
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
      return best.attachment;
  }
}

}  // namespace weft::fabric
