#include "model/hosts.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace weft {
namespace {

std::string_view trimmed(std::string_view text) {
  const auto first = text.find_first_not_of(" \t");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t") - first + 1);
}

bool is_vendor_default(std::string_view description) {
  static constexpr std::array<std::string_view, 5> kMarks{
      "Mellanox Technologies", "ConnectX", "InfiniHost", "QLogic Infiniband", "Infiniscale"};
  return std::ranges::any_of(kMarks, [&](std::string_view mark) {
    return description.find(mark) != std::string_view::npos;
  });
}

}  // namespace

std::string display_name(const Node& node) {
  const auto name = trimmed(node.description);
  return name.empty() ? to_string(node.guid) : std::string{name};
}

std::optional<std::string> host_of(const Node& node) {
  if (node.kind != NodeKind::kAdapter || is_vendor_default(node.description)) return std::nullopt;
  const auto description = trimmed(node.description);
  const auto name = description.substr(0, description.find_first_of(" \t"));
  // Every host that was not yet named when its driver loaded calls itself localhost.
  if (name.empty() || host_key(name) == "localhost") return std::nullopt;
  return std::string{name};
}

std::string host_key(std::string_view name) {
  const bool is_address = name.find_first_not_of("0123456789.") == std::string_view::npos;
  std::string key{is_address ? name : name.substr(0, name.find('.'))};
  for (char& c : key) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return key;
}

HostDirectory::HostDirectory(const Topology& topology) {
  for (PortIndex port = 0; port < topology.port_count(); ++port) {
    if (const auto host = host_of(topology.node_of(port))) rails_[host_key(*host)].push_back(port);
  }
  for (auto& [host, ports] : rails_) {
    std::ranges::stable_sort(
        ports, {}, [&](PortIndex port) { return trimmed(topology.node_of(port).description); });
  }
}

std::span<const PortIndex> HostDirectory::rails(std::string_view host) const {
  const auto found = rails_.find(host_key(host));
  if (found == rails_.end()) return {};
  return found->second;
}

}  // namespace weft
