// Copies and migrations of known sizes, each of its own, so that a size tells the line.

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#define CHECK(call) \
  if (const int status = (call)) std::exit(std::fprintf(stderr, "%s: %d\n", #call, status) > 0)

namespace {

constexpr std::size_t kMiB = 1 << 20;
__device__ char table[512];

__global__ void increment(char* bytes) { ++bytes[blockIdx.x * blockDim.x + threadIdx.x]; }

void copy(cudaStream_t stream) {
  std::vector<char> pageable(4 * kMiB);
  char* pinned;
  char* field;
  char* scratch;
  CHECK(cudaMallocHost(&pinned, kMiB));
  CHECK(cudaMalloc(&field, 4 * kMiB));
  CHECK(cudaMallocAsync(&scratch, kMiB, stream));
  for (int step = 0; step < 3; ++step)
    CHECK(cudaMemcpy(field + kMiB, pageable.data(), kMiB, cudaMemcpyHostToDevice));
  CHECK(cudaMemcpy(pageable.data(), field, 4 * kMiB, cudaMemcpyDefault));
  CHECK(cudaMemcpyAsync(field, pinned, 65'536, cudaMemcpyHostToDevice, stream));
  CHECK(cudaMemcpyAsync(scratch, field, 500'000, cudaMemcpyDeviceToDevice, stream));
  CHECK(cudaMemcpy2D(field, 2048, pinned, 1000, 1000, 100, cudaMemcpyHostToDevice));
  CHECK(cudaMemcpyToSymbol(table, pinned, sizeof table));

  void* to[] = {field, field + kMiB};
  const void* from[] = {pinned, pinned + 8192};
  std::size_t sizes[] = {3000, 4000};
  cudaMemcpyAttributes attributes{.srcAccessOrder = cudaMemcpySrcAccessOrderStream};
  std::size_t first = 0;
  CHECK(cudaMemcpyBatchAsync(to, from, sizes, 2, &attributes, &first, 1, stream));

  cudaGraph_t graph;
  cudaGraphExec_t runnable;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CHECK(cudaMemcpyAsync(pinned, field, 20'000, cudaMemcpyDeviceToHost, stream));
  CHECK(cudaStreamEndCapture(stream, &graph));
  CHECK(cudaGraphInstantiate(&runnable, graph));
  for (int step = 0; step < 2; ++step) CHECK(cudaGraphLaunch(runnable, stream));
  CHECK(cudaFreeAsync(scratch, stream));
  CHECK(cudaStreamSynchronize(stream));
  CHECK(cudaFree(field));
}

/// The first half goes to the GPU by faults and the last quarter by a prefetch. Both come back.
void migrate(cudaStream_t stream) {
  char* managed;
  CHECK(cudaMallocManaged(&managed, 8 * kMiB));
  std::memset(managed, 1, 8 * kMiB);
  increment<<<4 * kMiB / 256, 256, 0, stream>>>(managed);
  CHECK(cudaMemPrefetchAsync(managed + 6 * kMiB, 2 * kMiB, {cudaMemLocationTypeDevice, 0}, 0, stream));
  CHECK(cudaStreamSynchronize(stream));
  std::size_t sum = 0;
  for (std::size_t i = 0; i < 8 * kMiB; ++i) sum += managed[i];
  CHECK(sum != 12 * kMiB);
  CHECK(cudaFree(managed));
}

}  // namespace

int main() {
  cudaStream_t stream;
  CHECK(cudaStreamCreate(&stream));
  copy(stream);
  migrate(stream);
}
