#include "runtime/failure.h"
#include "tools/bcast/gpu.h"

namespace weft::bcast {

std::unique_ptr<Gpu> open_gpu(const Orders&, std::size_t, bool) {
  throw Failure("this weft-bcast was built without CUDA and NCCL",
                "build it where CMake finds both, or leave out --gpu");
}

}  // namespace weft::bcast
