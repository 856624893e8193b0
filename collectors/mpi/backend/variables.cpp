#include "collectors/mpi/backend/variables.h"

#include <fnmatch.h>

#include "collectors/mpi/backend/environment.h"
#include "collectors/mpi/backend/ledger.h"
#include "collectors/mpi/backend/tool_interface.h"

namespace weft::mpi {
namespace {

/// Queues, buffers and retries, in Open MPI, MPICH and MVAPICH2. By name, because indices move.
constexpr const char* kSafe =
    "pml_ob1_unexpected_msgq_length,pml_ob1_posted_recvq_length,mpool_hugepage_bytes_allocated,"
    "unexpected_recvq_length,posted_recvq_length,unexpected_recvq_buffer_size,"
    "mv2_vbuf_*,mv2_ud_vbuf_*,mv2_reg_cache_*,rdma_ud_retransmissions";
/// Whoever names them: the first kind crashes Open MPI, and the others switch its monitoring.
constexpr const char* kNever = "mtl_psm2_*,*_monitoring_*";

struct Sampled {
  Variable variable;
  segment::VariableRecord* record = nullptr;
};

constinit std::array<Sampled, 64> sampled{};
constinit std::size_t sampled_count = 0;

/// `patterns` are a shell's, between commas or spaces.
bool matches_any(const char* patterns, const char* name) {
  while (*(patterns += std::strspn(patterns, ", ")) != '\0') {
    const std::size_t length = std::strcspn(patterns, ", ");
    VariableName pattern{};
    std::copy_n(patterns, std::min(length, pattern.size() - 1), pattern.begin());
    if (::fnmatch(pattern.data(), name, 0) == 0) return true;
    patterns += length;
  }
  return false;
}

bool is_wanted(const char* name) {
  return (matches_any(kSafe, name) || matches_any(environment("WEFT_MPI_VARIABLES"), name)) &&
         !matches_any(kNever, name);
}

}  // namespace

void open_variables() {
  const int count = Variable::count();
  for (int index = 0; index < count && sampled_count < sampled.size(); ++index) {
    auto variable = Variable::describe(index);
    if (!variable || !is_wanted(variable->name()) || !variable->open()) continue;
    auto* record =
        ledger.add_variable(variable->name(), variable->sum(), variable->is_cumulative());
    sampled[sampled_count++] = {*variable, record};
  }
}

void sample_variables() {
  for (auto& [variable, record] : std::span{sampled.data(), sampled_count}) {
    if (record != nullptr && variable.read()) ledger.set_variable(*record, variable.sum());
  }
}

void close_variables() {
  while (sampled_count > 0) sampled[--sampled_count].variable.close();
}

}  // namespace weft::mpi
