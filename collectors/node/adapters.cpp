#include "collectors/node/adapters.h"

#include <algorithm>

#include "collectors/node/kernel_files.h"
#include "runtime/log.h"

namespace weft::node {
namespace {

bool is_ethernet(const std::string& device) {
  const std::vector<std::string> ports = names_in(device + "/ports");
  return !ports.empty() && std::ranges::all_of(ports, [&](const std::string& port) {
    const auto layer = read_kernel_file(fmt::format("{}/ports/{}/link_layer", device, port));
    return layer && layer->starts_with("Ethernet");
  });
}

/// From `b859:9f03:00d4:1a2c`. A virtual function that has been given none has zero.
std::optional<Guid> node_guid(const std::string& device) {
  std::string digits = read_kernel_file(device + "/node_guid").value_or("");
  std::erase_if(digits, [](char c) { return c == ':' || c == '\n'; });
  const auto guid = digits.size() == 16 ? parse_guid("0x" + digits) : std::nullopt;
  return guid == Guid{} ? std::nullopt : guid;
}

}  // namespace

std::vector<HostAdapters::Adapter> read_adapters(const std::string& directory) {
  std::vector<HostAdapters::Adapter> adapters;
  for (const std::string& name : names_in(directory)) {
    const std::string device = fmt::format("{}/{}", directory, name);
    if (is_ethernet(device)) continue;
    if (const auto guid = node_guid(device)) {
      adapters.push_back({*guid, name});
    } else {
      log::debug("{} has no node_guid that can be read", device);
    }
  }
  return adapters;
}

}  // namespace weft::node
