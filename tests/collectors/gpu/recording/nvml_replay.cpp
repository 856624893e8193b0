// A libnvidia-ml with one GPU, whose fields are those of the file in WEFT_TAPE: a line each of id,
// status, type, and two values that it gives in turn. The pid in STAND_IN_PID uses the GPU.

#include <cstdlib>
#include <fstream>
#include <map>
#include <span>

#include "collectors/node/gpu/nvml_interface.h"

using namespace weft::node::nvml;

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int nvmlInit_v2() { return 0; }

int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = 1;
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned /*number*/, Device* /*device*/) { return 0; }

int nvmlDeviceGetFieldValues(Device /*device*/, int count, Field* fields) {
  static std::map<int, unsigned> turns;  // Each kind of question has its own.
  const unsigned turn = turns[count]++ % 2;
  std::ifstream tape{std::getenv("WEFT_TAPE")};
  std::array<std::uint64_t, 2> values{};
  for (unsigned id = 0, status = 0, type = 0;
       tape >> id >> status >> type >> values[0] >> values[1];) {
    for (Field& field : std::span(fields, count)) {
      if (field.id != id) continue;
      field.status = static_cast<int>(status);
      field.type = static_cast<ValueType>(type);
      field.wide = values[turn];
    }
  }
  return 0;
}

int nvmlDeviceGetComputeRunningProcesses_v3(Device /*device*/, unsigned* count,
                                            ProcessInfo* found) {
  *count = 1;
  found->pid = std::strtoul(std::getenv("STAND_IN_PID"), nullptr, 10);
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
