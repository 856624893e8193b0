// A libnvidia-ml.so.1 with four GPUs. Two NVLinks join GPUs 0 and 1; GPU 2 has three to a switch,
// counts their errors by link, and counts PCIe bytes in 32 bits; GPU 3 has no counters. The file in
// STAND_IN_NVML says what they are doing: a number that every counter equals, and then pairs of a
// GPU and a pid.

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <span>

#include "collectors/node/gpu/nvml_interface.h"

using namespace weft::node::nvml;

namespace {

constexpr int kNotSupported = 3;
std::array<char, 4> gpus;

unsigned number_of(Device device) { return reinterpret_cast<char*>(device) - gpus.data(); }

std::ifstream state() {
  const char* path = std::getenv("STAND_IN_NVML");
  return std::ifstream{path == nullptr ? "" : path};
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int nvmlInit_v2() { return 0; }
int nvmlShutdown() { return 0; }

int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = gpus.size();
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned number, Device* device) {
  *device = reinterpret_cast<Device>(&gpus.at(number));
  return 0;
}

int nvmlDeviceGetUUID(Device device, char* text, unsigned size) {
  std::snprintf(text, size, "GPU-abababab-abab-abab-abab-ababababab%02x", number_of(device));
  return 0;
}

int nvmlDeviceGetName(Device /*device*/, char* text, unsigned size) {
  std::snprintf(text, size, "Stand-in");
  return 0;
}

int nvmlDeviceGetPciInfo_v3(Device device, PciInfo* pci) {
  *pci = {.bus = 16 + number_of(device)};
  return 0;
}

int nvmlDeviceGetNvLinkState(Device device, unsigned link, int* is_up) {
  if (number_of(device) == 3 || link >= 4) return kNotSupported;
  *is_up = link < (number_of(device) == 2 ? 3 : 2) ? 1 : 0;
  return 0;
}

int nvmlDeviceGetNvLinkRemoteDeviceType(Device device, unsigned /*link*/, int* type) {
  *type = number_of(device) == 2 ? kLinkToSwitch : 0;
  return 0;
}

int nvmlDeviceGetNvLinkRemotePciInfo_v2(Device device, unsigned /*link*/, PciInfo* pci) {
  *pci = {.bus = 16 + (number_of(device) ^ 1)};
  return 0;
}

int nvmlDeviceGetTopologyCommonAncestor(Device a, Device b, unsigned* level) {
  *level = number_of(a) / 2 == number_of(b) / 2 ? 10 : 50;
  return 0;
}

int nvmlDeviceGetFieldValues(Device device, int count, Field* fields) {
  std::uint64_t total = 0;
  state() >> total;
  for (Field& field : std::span{fields, static_cast<std::size_t>(count)}) {
    const bool is_traffic = field.id == kNvlinkSentKib || field.id == kNvlinkReceivedKib;
    const bool is_absent =
        number_of(device) == 2 && (field.id <= kRecoveries || field.id > kPcieReceived);
    field.status = number_of(device) == 3 || is_absent || (is_traffic && field.scope != kAllLinks)
                       ? kNotSupported
                       : 0;
    field.type = number_of(device) == 2 && field.id >= kPcieSent ? kUnsignedInt : kUnsignedLongLong;
    field.wide = total;
  }
  return 0;
}

int nvmlDeviceGetPcieThroughput(Device device, int /*counter*/, unsigned* kilobytes) {
  *kilobytes = 1000;
  return number_of(device) == 3 ? kNotSupported : 0;
}

int nvmlDeviceGetComputeRunningProcesses_v3(Device device, unsigned* count, ProcessInfo* found) {
  std::ifstream file = state();
  std::uint64_t total = 0;
  file >> total;
  *count = 0;
  for (unsigned gpu = 0, pid = 0; file >> gpu >> pid;) {
    if (gpu == number_of(device)) found[(*count)++] = {pid};
  }
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
