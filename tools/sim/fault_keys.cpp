#include "tools/sim/fault_keys.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <sstream>

#include "model/hostlist.h"
#include "model/hosts.h"
#include "runtime/failure.h"

namespace weft::sim {
namespace {

/// Far longer than any run, and short enough to add up without overflow.
constexpr std::chrono::hours kLongest{24 * 365};

template <typename Value>
std::optional<Value> parse(std::string_view text, auto... base) {
  Value value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::vector<std::string> split_names(const std::string& names) try {
  return expand_hostlist(names);
} catch (const std::invalid_argument&) {
  return {names};
}

}  // namespace

std::vector<NodeIndex> find_nodes(const Topology& topology, const std::string& names) {
  std::unordered_map<std::string, std::set<NodeIndex>> by_name;
  std::unordered_map<std::string, std::set<NodeIndex>> by_host;
  std::unordered_map<Guid, NodeIndex> by_guid;
  for (NodeIndex index = 0; index < topology.nodes().size(); ++index) {
    const Node& node = topology.nodes()[index];
    by_name[display_name(node)].insert(index);
    if (const auto host = host_of(node)) by_host[host_key(*host)].insert(index);
    by_guid[node.guid] = index;
    for (const Port& port : node.ports) by_guid.try_emplace(port.guid, index);
  }
  std::set<NodeIndex> found;
  for (const auto& name : by_name.contains(names) ? std::vector{names} : split_names(names)) {
    const auto& matches = by_name.contains(name) ? by_name[name] : by_host[host_key(name)];
    const auto guid = name.starts_with("0x") ? parse_guid(name) : std::nullopt;
    if (guid && by_guid.contains(*guid)) {
      found.insert(by_guid[*guid]);
    } else if (matches.empty()) {
      throw Failure(fmt::format("the fabric has no node '{}'", name),
                    "give a description, a host, or a GUID with its 0x");
    }
    found.insert(matches.begin(), matches.end());
  }
  if (found.empty()) throw Failure("no node is named", "give a description, a host or a GUID");
  return {found.begin(), found.end()};
}

bool FaultKeys::has(const std::string& key) {
  if (std::ranges::find(known_, key) == known_.end()) known_.push_back(key);
  return fault_.keys.contains(key);
}

std::string FaultKeys::text(const std::string& key, const std::string& expected) {
  if (!has(key)) unfit(key, expected);
  return fault_.keys.at(key);
}

std::uint64_t FaultKeys::whole(const std::string& key, std::uint64_t least, std::uint64_t most,
                               std::optional<std::uint64_t> otherwise) {
  if (!has(key) && otherwise) return *otherwise;
  const auto expected = fmt::format("a whole number from {} to {}", least, most);
  const std::string digits = text(key, expected);
  const auto value = digits.starts_with("0x") ? parse<std::uint64_t>(digits.substr(2), 16)
                                              : parse<std::uint64_t>(digits);
  if (!value || *value < least || *value > most) unfit(key, expected);
  return *value;
}

double FaultKeys::number(const std::string& key, double most, std::optional<double> otherwise) {
  if (!has(key) && otherwise) return *otherwise;
  const auto expected = fmt::format("a number from 0 to {}", most);
  const auto value = parse<double>(text(key, expected));
  if (value && *value >= 0 && *value <= most) return *value;
  unfit(key, expected);
}

Elapsed FaultKeys::duration(const std::string& key, std::optional<Elapsed> otherwise) {
  if (!has(key) && otherwise) return *otherwise;
  const std::string expected = "a duration such as 250ms or 5s";
  const auto value = parse_duration(text(key, expected));
  if (!value || *value < Elapsed{} || *value > kLongest) unfit(key, expected);
  return *value;
}

std::vector<std::size_t> FaultKeys::choices(const std::string& key,
                                            const std::vector<std::string_view>& choices) {
  const auto expected = fmt::format("any of {}", fmt::join(choices, ", "));
  std::istringstream words{text(key, expected)};
  std::vector<std::size_t> chosen;
  for (std::string word; std::getline(words >> std::ws, word, ',');) {
    const auto found = std::ranges::find(choices, word);
    if (found == choices.end()) unfit(key, expected);
    chosen.push_back(static_cast<std::size_t>(found - choices.begin()));
  }
  if (chosen.empty()) unfit(key, expected);
  return chosen;
}

std::vector<Counter> FaultKeys::counters() {
  std::vector<std::string_view> names(kCounterCount);
  std::ranges::transform(kCounters, names.begin(), [](Counter each) { return to_string(each); });
  std::vector<Counter> chosen;
  for (const std::size_t i : choices("counter", names)) chosen.push_back(kCounters[i]);
  return chosen;
}

Classes FaultKeys::classes() {
  if (!has("class")) return {.smp = true, .performance = true};
  Classes classes;
  for (const std::size_t i : choices("class", {"smp", "performance", "both"})) {
    classes.smp |= i != 1;
    classes.performance |= i != 0;
  }
  return classes;
}

std::vector<NodeIndex> FaultKeys::named(const std::string& key) {
  return find_nodes(fabric_.topology(), text(key, "a node's description, host or GUID"));
}

std::vector<NodeIndex> FaultKeys::nodes() {
  if (has("node") || !has("fraction")) return named("node");
  std::vector<NodeIndex> others(fabric_.topology().nodes().size());
  const auto wanted = std::llround(number("fraction", 1) * static_cast<double>(others.size()));
  std::iota(others.begin(), others.end(), 0);
  std::erase(others, fabric_.local().node);
  const auto count = std::min(static_cast<std::size_t>(wanted), others.size());
  // std::sample may choose differently from one library to the next.
  std::mt19937_64 random{whole("seed", 0, UINT64_MAX, 1)};
  for (std::size_t i = 0; i < count; ++i) {
    std::swap(others[i], others[i + random() % (others.size() - i)]);
  }
  others.resize(count);
  return others;
}

std::vector<NodeIndex> FaultKeys::nodes_or_all() {
  if (has("node") || has("fraction")) return nodes();
  std::vector<NodeIndex> all(fabric_.topology().nodes().size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

std::vector<PortIndex> FaultKeys::ports() {
  const Topology& topology = fabric_.topology();
  const auto owners = nodes();
  const auto number = whole("port", 1, 254, 0);
  const auto peers = has("peer") ? named("peer") : std::vector<NodeIndex>{};
  std::vector<PortIndex> found;
  for (const NodeIndex node : owners) {
    for (PortIndex next = topology.first_port(node); const Port& port : fabric_.node(node).ports) {
      const PortIndex index = next++;
      const NodeIndex far = topology.owner(topology.peer(index));
      if (number != 0 && port.number != number) continue;
      if (peers.empty() || std::ranges::binary_search(peers, far)) found.push_back(index);
    }
  }
  if (found.empty()) throw Failure("no cable is there", "check 'node', 'port' and 'peer'");
  return found;
}

std::vector<PortIndex> FaultKeys::links() {
  auto found = ports();
  const auto on_switch = [&](PortIndex port) {
    return fabric_.topology().node_of(port).kind == NodeKind::kSwitch;
  };
  if (!has("port") && !has("peer") && std::ranges::any_of(found, on_switch)) {
    unfit("port", "the switch's port, or the node at the far end as 'peer'");
  }
  return found;
}

PortIndex FaultKeys::address(const std::string& key, const std::string& port_key) {
  const auto found = named(key);
  if (found.size() != 1 || fabric_.node(found[0]).ports.empty()) {
    unfit(key, "one cabled node: of a host with several adapters, a whole description");
  }
  const auto number = whole(port_key, 1, 254, fabric_.node(found[0]).ports.front().number);
  const auto port = fabric_.topology().index_of(found[0], static_cast<PortNumber>(number));
  if (!port) unfit(port_key, "a port with a cable");
  return *port;
}

NodeIndex FaultKeys::one_switch() {
  const auto found = named("node");
  if (found.size() != 1 || fabric_.table_size(found[0]) == 0) unfit("node", "one switch");
  return found[0];
}

void FaultKeys::refuse_unread() const {
  for (const auto& [key, value] : fault_.keys) {
    if (std::ranges::find(known_, key) != known_.end()) continue;
    throw Failure(fmt::format("'{}' does not go with this {}", key, fault_.kind),
                  fmt::format("use {}", fmt::join(known_, ", ")));
  }
}

void FaultKeys::unfit(const std::string& key, const std::string& expected) const {
  throw Failure(fmt::format("'{}' is {}", key, fault_.keys.contains(key) ? "not valid" : "missing"),
                "give " + expected);
}

}  // namespace weft::sim
