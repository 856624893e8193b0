// A libcuda.so.1 with four GPUs, whose UUIDs run the other way from NVML's stand-in's numbers. A
// thread's GPU is the one in STAND_IN_GPU; without that it has no context. It loads no injection.

#include <cstdint>
#include <cstdlib>
#include <cstring>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int cuInit(unsigned /*flags*/) { return 0; }

int cuDeviceGetCount(int* count) {
  *count = 4;
  return 0;
}

int cuCtxGetDevice(int* device) {
  const char* chosen = std::getenv("STAND_IN_GPU");
  if (chosen == nullptr) return 201;
  *device = *chosen - '0';
  return 0;
}

int cuDeviceGetUuid(char* uuid, int device) {
  std::memset(uuid, 0xab, 16);
  uuid[15] = static_cast<char>(3 - device);
  return 0;
}

int cuDevicePrimaryCtxRetain() { return 0; }
int cuCtxSetCurrent() { return 0; }
int cuCtxSynchronize() { return 0; }
int cuMemAlloc_v2() { return 0; }
int cuMemcpyHtoD_v2() { return 0; }
int cuMemcpyDtoH_v2() { return 0; }
}
// NOLINTEND(readability-identifier-naming)
