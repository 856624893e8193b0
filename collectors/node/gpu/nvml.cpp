#include "collectors/node/gpu/nvml.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <map>
#include <thread>
#include <tuple>

#include "model/text.h"
#include "runtime/failure.h"

namespace weft::node {
namespace {

using namespace nvml;

std::optional<std::uint64_t> value_of(const Field& field, std::uint64_t unit = 1) {
  if (field.status != kSuccess || field.type < kUnsignedInt || field.type > kUnsignedLongLong)
    return std::nullopt;
  return (field.type == kUnsignedInt ? field.narrow : field.wide) * unit;
}

/// Bytes that are counted in 32 bits wrap several times a second.
std::optional<std::uint64_t> wide_value_of(const Field& field) {
  return field.type == kUnsignedInt ? std::nullopt : value_of(field);
}

/// Of those that could be read.
std::optional<std::uint64_t> sum_of(std::span<const Field> fields) {
  std::optional<std::uint64_t> sum;
  for (const Field& field : fields) {
    if (const auto value = value_of(field)) sum = sum.value_or(0) + *value;
  }
  return sum;
}

std::string name_of(gpu::Memory gpu) { return fmt::format("gpu{}", gpu); }

auto address_of(const PciInfo& pci) { return std::tuple{pci.domain, pci.bus, pci.device}; }

}  // namespace

/// False also if the driver is too old to have the function.
template <typename... Arguments>
bool Nvml::call(const char* function, Arguments... arguments) const {
  const auto found = reinterpret_cast<int (*)(Arguments...)>(::dlsym(library_, function));
  return found != nullptr && found(arguments...) == kSuccess;
}

Nvml::Nvml(const std::string& library) : library_(::dlopen(library.c_str(), RTLD_NOW)) {
  if (library_ == nullptr) throw Unavailable(library + " cannot be loaded");
  if (!call("nvmlInit_v2")) {
    ::dlclose(library_);
    throw Unavailable("NVML cannot reach NVIDIA's driver");
  }
  unsigned count = 0;
  call("nvmlDeviceGetCount_v2", &count);
  handles_.resize(std::min(count, 256U));
  for (unsigned number = 0; number < handles_.size(); ++number) {
    if (!call("nvmlDeviceGetHandleByIndex_v2", number, &handles_[number])) continue;
    const auto text = [&](const char* function) {
      std::array<char, 97> buffer{};
      call(function, handles_[number], buffer.data(), unsigned{buffer.size() - 1});
      return valid_text(buffer.data());
    };
    devices_.push_back(
        {static_cast<gpu::Memory>(number), text("nvmlDeviceGetUUID"), text("nvmlDeviceGetName")});
  }
}

Nvml::~Nvml() {
  call("nvmlShutdown");
  ::dlclose(library_);
}

std::optional<std::string> Nvml::path_by_pcie(gpu::Memory a, gpu::Memory b) const {
  constexpr std::array kPaths{"PIX", "PIX", "PXB", "PHB", "NODE", "SYS"};
  unsigned level = 0;  // In tens.
  if (!call("nvmlDeviceGetTopologyCommonAncestor", handles_[a], handles_[b], &level))
    return std::nullopt;
  return kPaths.at(std::min<std::size_t>(level / 10, kPaths.size() - 1));
}

std::vector<gpu::Link> Nvml::links() const {
  std::map<decltype(address_of({})), gpu::Memory> by_address;
  for (const gpu::Device& device : devices_) {
    PciInfo pci{};
    if (call("nvmlDeviceGetPciInfo_v3", handles_[device.key], &pci))
      by_address[address_of(pci)] = device.key;
  }
  std::vector<gpu::Link> links;
  for (const gpu::Device& device : devices_) {
    const Device handle = handles_[device.key];
    std::map<gpu::Memory, int> to_gpus;
    int to_switches = 0;
    for (unsigned link = 0; link < kMostLinks; ++link) {
      int is_up = 0;
      int remote_type = 0;
      PciInfo remote{};
      if (!call("nvmlDeviceGetNvLinkState", handle, link, &is_up) || is_up == 0) continue;
      if (call("nvmlDeviceGetNvLinkRemoteDeviceType", handle, link, &remote_type) &&
          remote_type == kLinkToSwitch) {
        ++to_switches;
      } else if (call("nvmlDeviceGetNvLinkRemotePciInfo_v2", handle, link, &remote) &&
                 by_address.contains(address_of(remote))) {
        ++to_gpus[by_address[address_of(remote)]];
      }
    }
    if (to_switches > 0)
      links.push_back({{name_of(device.key), "nvswitch"}, fmt::format("NV{}", to_switches)});
    for (const gpu::Device& other : devices_) {
      if (other.key <= device.key) continue;
      const auto path = to_gpus.contains(other.key) ? fmt::format("NV{}", to_gpus[other.key])
                                                    : path_by_pcie(device.key, other.key);
      if (path) links.push_back({{name_of(device.key), name_of(other.key)}, *path});
    }
  }
  return links;
}

bool Nvml::read(gpu::Memory gpu, std::span<Field> fields) const {
  return call("nvmlDeviceGetFieldValues", handles_[gpu], static_cast<int>(fields.size()),
              fields.data());
}

/// For GPUs that keep no totals. Which of these one has depends on its generation.
std::optional<std::uint64_t> Nvml::errors_by_link(gpu::Memory gpu) const {
  std::vector<Field> fields;
  for (unsigned link = 0; link < kMostLinks; ++link) {
    int is_up = 0;
    // One that has gone down still has its errors.
    if (!call("nvmlDeviceGetNvLinkState", handles_[gpu], link, &is_up)) continue;
    for (const FieldId id :
         {kLinkReplays, kLinkRecoveries, kLinkCrcErrors, kLinkBadPackets, kLinkRecoveryEvents})
      fields.push_back({id, link});
  }
  return !fields.empty() && read(gpu, fields) ? sum_of(fields) : std::nullopt;
}

Nvml::Counters Nvml::counters(gpu::Memory gpu) const {
  std::array<Field, 9> fields{{{kNvlinkSentKib, kAllLinks},
                               {kNvlinkReceivedKib, kAllLinks},
                               {kPcieSent},
                               {kPcieReceived},
                               {kPcieReplays},
                               {kFlitErrors},
                               {kDataErrors},
                               {kReplays},
                               {kRecoveries}}};
  if (!read(gpu, fields)) return {};
  const auto errors = sum_of(std::span{fields}.subspan(5));
  return {.nvlink_sent = value_of(fields[0], 1024),
          .nvlink_received = value_of(fields[1], 1024),
          .nvlink_errors = errors ? errors : errors_by_link(gpu),
          .pcie_sent = wide_value_of(fields[2]),
          .pcie_received = wide_value_of(fields[3]),
          .pcie_errors = value_of(fields[4])};
}

/// NVML's own rates are the last resort: on an H100 they were 7% above what its counters gave.
std::optional<Nvml::PcieRates> Nvml::pcie_rates(gpu::Memory gpu) const {
  std::array<Field, 2> before{{{kPcieSent}, {kPcieReceived}}};
  std::array<Field, 2> after = before;
  if (read(gpu, before) && sum_of(before)) {
    const auto start = std::chrono::steady_clock::now();
    std::this_thread::sleep_for(std::chrono::milliseconds{20});
    if (!read(gpu, after) || !sum_of(after)) return std::nullopt;
    const double seconds = Seconds{std::chrono::steady_clock::now() - start}.count();
    // Right across one wrap.
    return PcieRates{(after[0].narrow - before[0].narrow) / seconds,
                     (after[1].narrow - before[1].narrow) / seconds};
  }
  std::array<unsigned, 2> kilobytes{};
  for (const int way : {0, 1}) {
    if (!call("nvmlDeviceGetPcieThroughput", handles_[gpu], way, &kilobytes[way]))
      return std::nullopt;
  }
  return PcieRates{kilobytes[0] * 1024.0, kilobytes[1] * 1024.0};
}

std::vector<pid_t> Nvml::processes(gpu::Memory gpu) const {
  std::vector<ProcessInfo> found(1024);
  unsigned count = found.size();
  if (!call("nvmlDeviceGetComputeRunningProcesses_v3", handles_[gpu], &count, found.data()))
    return {};
  std::vector<pid_t> pids;
  for (const ProcessInfo& process : found | std::views::take(count))
    pids.push_back(static_cast<pid_t>(process.pid));
  return pids;
}

}  // namespace weft::node
