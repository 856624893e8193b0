#include "cli/lookup.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "cli/terminal.h"
#include "formats/scanner.h"
#include "model/naming.h"
#include "model/text.h"
#include "runtime/failure.h"

namespace weft::cli {
namespace {

struct Matches {
  std::vector<Place> places;
  bool are_rails = false;
};

/// A switch may be named like a domain, so a host's name counts only where no node has that name.
Matches match_node(const Inventory& inventory, const std::string& text) {
  if (const auto guid = typed_guid(text);
      guid && (inventory.devices.contains(*guid) || inventory.chassis.contains(*guid))) {
    return {{{.guid = *guid, .chassis = !inventory.devices.contains(*guid)}}};
  }
  const std::string folded = lower_case(text);
  Matches exact;
  Matches loose;
  for (const auto& [guid, name] : inventory.chassis) {
    if (lower_case(name) == folded) return {{{.guid = guid, .chassis = true}}};
  }
  for (const auto& [guid, device] : inventory.devices) {
    if (device.name == text || (device.shares_name && inventory.name_of(guid) == text)) {
      exact.places.push_back({guid});
    }
    if (lower_case(device.name) == folded || lower_case(short_name(device.name)) == folded ||
        lower_case(device.description) == folded) {
      loose.places.push_back({guid});
    }
  }
  if (exact.places.size() == 1) return exact;
  const bool could_be_host = text.find_first_of(" /:") == std::string::npos;
  for (const auto& [host, rails] : inventory.rails) {
    if (!could_be_host || host_key(host) != host_key(text)) continue;
    Matches found{.are_rails = true};
    for (const PortId rail : rails) found.places.push_back({rail.guid, rail.port});
    return found;
  }
  return exact.places.empty() ? loose : exact;
}

/// `leaf1/7` as `leaf1` and 7.
std::optional<std::pair<std::string, PortNumber>> split_port(const std::string& text) {
  const auto mark = text.find_last_of("/:");
  if (mark == std::string::npos) return std::nullopt;
  formats::Scanner digits{std::string_view{text}.substr(mark + 1)};
  const auto number = digits.number<PortNumber>();
  if (!number || !digits.rest().empty()) return std::nullopt;
  return std::pair{text.substr(0, mark), *number};
}

/// A host's matches are its adapters, in the order of its rails.
Matches match(const Inventory& inventory, const std::string& text) {
  Matches found = match_node(inventory, text);
  std::optional<PortNumber> port;
  if (const auto split = split_port(text); split && found.places.empty()) {
    found = match_node(inventory, split->first);
    port = split->second;
    // With several adapters, `n1/2` could be taken for the second rail.
    found.are_rails = false;
  }
  for (Place& place : found.places) place.port = port;
  found.places.erase(std::unique(found.places.begin(), found.places.end()), found.places.end());
  return found;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t best = std::min({row[i] + 1, row[i - 1] + 1, diagonal + (c != to[i - 1])});
      diagonal = std::exchange(row[i], best);
    }
  }
  return row.back();
}

[[noreturn]] void refuse_unknown(std::span<const Inventory> inventories, const std::string& text) {
  const auto split = split_port(text);
  const std::string wanted = split ? split->first : text;
  const std::string folded = lower_case(wanted);
  std::map<std::size_t, std::set<std::string>> by_distance;
  const auto consider = [&](const std::string& name) {
    const std::string candidate = lower_case(name);
    const bool holds_it = candidate.find(folded) != std::string::npos;
    const std::size_t distance = holds_it ? 1 : edit_distance(folded, candidate);
    if (distance <= 1 + folded.size() / 4) by_distance[distance].insert(name);
  };
  for (const Inventory& inventory : inventories) {
    for (const auto& [guid, device] : inventory.devices) {
      consider(device.name);
      if (!device.host.empty()) consider(device.host);
      if (short_name(device.name) != device.name) consider(short_name(device.name));
    }
  }
  const std::string cause =
      fmt::format("no node or host called '{}' is up{}", wanted,
                  inventories.size() == 1 ? " on " + inventories[0].fabric : "");
  if (by_distance.empty()) throw Failure(cause, "weft export --format csv lists the names");
  const auto& nearest = by_distance.begin()->second;
  throw Failure(cause, "the nearest: " + listed({nearest.begin(), nearest.end()}, 5));
}

}  // namespace

std::optional<Guid> typed_guid(std::string_view text) {
  const bool marked = text.starts_with("0x") || text.starts_with("0X") || text.size() == 16;
  return marked ? parse_guid(text) : std::nullopt;
}

Place find_place(const Inventory& inventory, const std::string& text, Rails rails) {
  const Matches found = match(inventory, text);
  if (found.places.empty()) refuse_unknown({&inventory, 1}, text);
  if (found.places.size() == 1 || (found.are_rails && rails == Rails::kFirst)) {
    return found.places[0];
  }
  std::vector<std::string> names;
  names.reserve(found.places.size());
  for (const Place& place : found.places) names.push_back(inventory.name_of(place.guid));
  throw Failure(fmt::format("'{}' fits {} nodes: {}", text, names.size(), listed(names, 4)),
                "give one's full name or its GUID");
}

const Inventory& fabric_with(std::span<const Inventory> inventories,
                             const std::vector<std::string>& places) {
  std::vector<const Inventory*> left;
  for (const Inventory& inventory : inventories) left.push_back(&inventory);
  for (const std::string& place : places) {
    const auto lacks_it = [&](const Inventory& one) { return match(one, place).places.empty(); };
    if (std::ranges::all_of(inventories, lacks_it)) refuse_unknown(inventories, place);
    std::erase_if(left, [&](const Inventory* one) { return lacks_it(*one); });
  }
  if (left.size() == 1) return *left[0];
  if (left.empty()) {
    throw Failure("no fabric has all of " + listed(places), "name nodes of one subnet");
  }
  std::vector<std::string> names;
  names.reserve(left.size());
  for (const Inventory* one : left) names.push_back(one->fabric);
  throw Failure(fmt::format("the fabrics {} each have {}", listed(names), listed(places)),
                "choose one with --fabric");
}

}  // namespace weft::cli
