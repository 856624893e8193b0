#include "collectors/gpu/devices.h"

#include <dlfcn.h>

#include <cstdlib>

#include "collectors/gpu/ledger.h"

namespace weft::gpu_agent {
namespace {

template <typename... Arguments>
bool call_driver(const char* name, Arguments... arguments) {
  void* driver = ::dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (driver == nullptr) return false;
  const auto function = reinterpret_cast<int (*)(Arguments...)>(::dlsym(driver, name));
  const bool succeeded = function != nullptr && function(arguments...) == 0;
  ::dlclose(driver);
  return succeeded;
}

/// For hosts where weft-node cannot look the UUID up.
int guess_number(int ordinal) {
  const char* entry = environment("CUDA_VISIBLE_DEVICES");
  for (int i = 0; i < ordinal && entry != nullptr; ++i) {
    entry = std::strchr(entry, ',');
    if (entry != nullptr) ++entry;
  }
  const bool is_number = entry != nullptr && *entry >= '0' && *entry <= '9';
  return is_number ? static_cast<int>(std::strtol(entry, nullptr, 10)) : ordinal;
}

}  // namespace

Offset device_numbered(int ordinal) {
  return ledger.find_or_add<DeviceRecord>({ordinal}, [&](DeviceRecord& device) {
    device.number = guess_number(ordinal);
    if (!call_driver("cuDeviceGetUuid", device.uuid.data(), ordinal)) device.uuid = {};
  });
}

Offset current_device() {
  int ordinal = 0;
  return call_driver("cuCtxGetDevice", &ordinal) ? device_numbered(ordinal) : 0;
}

}  // namespace weft::gpu_agent
