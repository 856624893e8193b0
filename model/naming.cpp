#include "model/naming.h"

#include <algorithm>
#include <array>
#include <regex>

#include "model/text.h"

namespace weft {
namespace {

std::string_view trimmed(std::string_view text) {
  const auto first = text.find_first_not_of(" \t");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t") - first + 1);
}

std::string_view first_word(std::string_view text) {
  return text.substr(0, text.find_first_of(" \t"));
}

bool is_vendor_default(std::string_view description) {
  static constexpr std::array<std::string_view, 7> kVendors{
      "Mellanox", "NVIDIA", "QLogic", "Intel", "Voltaire", "PathScale", "Topspin"};
  static const std::regex kProduct{R"(MT\d{4,5} .*|(ConnectX|InfiniHost|BlueField).*)"};
  return std::ranges::count(kVendors, first_word(description)) > 0 ||
         description.find("Mellanox Technologies") != std::string_view::npos ||
         std::regex_match(description.begin(), description.end(), kProduct);
}

/// The first word that is not the device's own name, and without that name if it is joined on.
std::string_view host_in_common_spelling(std::string_view description) {
  static const std::regex kDevice{
      R"((^|[-_:/,])(HCA-?\d+|mlx\d_\w+|mthca\d+|qib\d+|hfi1_\d+|ibp\d+s\w+)$)"};
  for (int words = 0; words < 2; ++words) {
    const std::string_view word = first_word(description);
    std::cmatch device;
    if (!std::regex_search(word.begin(), word.end(), device, kDevice)) return word;
    if (device.position() > 0) return word.substr(0, device.position());
    description = trimmed(description.substr(word.size()));
  }
  return {};
}

std::optional<std::string> host_in(std::string_view description, const HostPattern& pattern) {
  if (is_vendor_default(description)) return std::nullopt;
  if (auto host = pattern ? pattern(std::string{description}) : std::nullopt) return host;
  const std::string_view host = host_in_common_spelling(description);
  // Every host that had no name yet when its driver loaded has one of these.
  if (host.empty() || host == "(none)" || host_key(host) == "localhost") return std::nullopt;
  return std::string{host};
}

}  // namespace

HostPattern host_pattern(const std::string& expression) try {
  const std::regex compiled{expression};
  if (compiled.mark_count() == 0) throw std::invalid_argument("it has no group in parentheses");
  return [compiled](const std::string& description) -> std::optional<std::string> {
    std::smatch match;
    if (!std::regex_search(description, match, compiled) || match.length(1) == 0)
      return std::nullopt;
    return match.str(1);
  };
} catch (const std::regex_error& error) {
  throw std::invalid_argument(error.what());
}

std::string display_name(const Node& node, const Naming& naming) {
  const auto label = naming.labels.find(node.guid);
  if (label != naming.labels.end() && !label->second.name.empty()) return label->second.name;
  const auto mapped = naming.name_map.find(node.guid);
  const auto name = trimmed(mapped == naming.name_map.end() ? node.description : mapped->second);
  const auto home = naming.homes.find(node.guid);
  if (mapped == naming.name_map.end() && home != naming.homes.end()) {
    const auto& [host, device] = home->second;
    const auto described = host_in(name, naming.pattern);
    if (!described || host_key(*described) != host_key(host)) return host + ' ' + device;
  }
  return name.empty() ? to_string(node.guid) : std::string{name};
}

std::optional<std::string> host_of(const Node& node, const Naming& naming) {
  if (node.kind != NodeKind::kAdapter) return std::nullopt;
  const auto label = naming.labels.find(node.guid);
  if (label != naming.labels.end() && !label->second.host.empty()) return label->second.host;
  const auto mapped = naming.name_map.find(node.guid);
  const bool is_mapped = mapped != naming.name_map.end();
  auto named = host_in(trimmed(is_mapped ? mapped->second : node.description), naming.pattern);
  const auto home = naming.homes.find(node.guid);
  if (home == naming.homes.end()) return named;
  const bool stands = named && (is_mapped || host_key(*named) == host_key(home->second.host));
  return stands ? named : home->second.host;
}

std::string host_key(std::string_view name) {
  const bool is_address = name.find_first_not_of("0123456789.") == std::string_view::npos;
  return lower_case(is_address ? name : name.substr(0, name.find('.')));
}

std::vector<std::string> host_keys(const std::vector<std::string>& names) {
  std::vector<std::string> keys(names.size());
  std::ranges::transform(names, keys.begin(), host_key);
  return keys;
}

}  // namespace weft
