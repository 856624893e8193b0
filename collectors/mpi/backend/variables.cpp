#include "collectors/mpi/backend/variables.h"

#include <fnmatch.h>
#include <pthread.h>

#include "collectors/mpi/backend/environment.h"
#include "collectors/mpi/backend/ledger.h"
#include "collectors/mpi/backend/tool_interface.h"

namespace weft::mpi {
namespace {

/// Queues, buffers and retries, in Open MPI, MPICH and MVAPICH2. By name, because indices move.
constexpr const char* kSafe =
    "pml_ob1_unexpected_msgq_length,pml_ob1_posted_recvq_length,mpool_hugepage_bytes_allocated,"
    "osc_rdma_put_retry_count,osc_rdma_get_retry_count,"
    "unexpected_recvq_length,posted_recvq_length,unexpected_recvq_buffer_size,"
    "mv2_vbuf_*,mv2_ud_vbuf_*,mv2_reg_cache_*,rdma_ud_retransmissions";
/// Whoever names them: the first kind crashes Open MPI, and the others switch its monitoring.
constexpr const char* kNever = "mtl_psm2_*,*_monitoring_*";

struct Sampled {
  Variable variable;  ///< If it is of windows, only its copies are open.
  segment::VariableRecord* record = nullptr;
  double of_freed_windows = 0;
};

struct OfWindow {
  MPI_Win window{};
  Sampled* total = nullptr;
  Variable variable;
};

constinit std::array<Sampled, 64> sampled{};
constinit std::size_t sampled_count = 0;
constinit std::array<OfWindow, 128> of_windows{};
constinit std::size_t of_windows_count = 0;

/// Guards all of those. Exclusive would not do, since the library is called under it.
class Guard {
 public:
  Guard() { ::pthread_mutex_lock(&mutex); }
  ~Guard() { ::pthread_mutex_unlock(&mutex); }
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;

 private:
  static inline pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
};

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

/// Open MPI reads a component's variable out of any window, and so beyond the end of one that
/// another component made. Each names its new windows after itself, like `rdma window 3`.
bool applies_to(const Variable& variable, MPI_Win window) {
  std::string_view name = variable.name();
  if (!name.starts_with("osc_")) return true;
  name.remove_prefix(std::strlen("osc_"));
  std::array<char, MPI_MAX_OBJECT_NAME> maker{};
  int length = 0;
  if (real.Win_get_name(window, maker.data(), &length) != MPI_SUCCESS) return false;
  const std::size_t word = std::strcspn(maker.data(), " ");
  return word > 0 && word == name.find('_') && name.starts_with({maker.data(), word});
}

double sum_over_windows(const Sampled& total) {
  double sum = total.of_freed_windows;
  for (OfWindow& part : std::span{of_windows.data(), of_windows_count}) {
    if (part.total == &total && part.variable.read()) sum += part.variable.sum();
  }
  return sum;
}

}  // namespace

void open_variables() {
  const int count = Variable::count();
  for (int index = 0; index < count && sampled_count < sampled.size(); ++index) {
    auto variable = Variable::describe(index);
    if (!variable || !is_wanted(variable->name())) continue;
    if (variable->is_of_window()) {
      sampled[sampled_count++] = {*variable};
    } else if (variable->open()) {
      sampled[sampled_count++] = {*variable, ledger.add_variable(variable->name(), variable->sum(),
                                                                 variable->is_cumulative())};
    }
  }
}

void sample_variables() {
  const Guard guard;
  for (Sampled& one : std::span{sampled.data(), sampled_count}) {
    if (one.record == nullptr) continue;
    if (one.variable.is_of_window()) {
      ledger.set_variable(*one.record, sum_over_windows(one));
    } else if (one.variable.read()) {
      ledger.set_variable(*one.record, one.variable.sum());
    }
  }
}

void close_variables() {
  const Guard guard;
  while (of_windows_count > 0) of_windows[--of_windows_count].variable.close();
  while (sampled_count > 0) {
    Variable& variable = sampled[--sampled_count].variable;
    if (!variable.is_of_window()) variable.close();
  }
}

void watch_window(MPI_Win window) {
  const Guard guard;
  for (Sampled& total : std::span{sampled.data(), sampled_count}) {
    Variable part = total.variable;
    if (!part.is_of_window() || of_windows_count == of_windows.size() ||
        !applies_to(part, window) || !part.open(window))
      continue;
    of_windows[of_windows_count++] = {window, &total, part};
    if (total.record == nullptr)
      total.record = ledger.add_variable(part.name(), part.sum(), part.is_cumulative());
  }
}

void unwatch_window(MPI_Win window) {
  const Guard guard;
  for (std::size_t i = of_windows_count; i-- > 0;) {
    auto& [its_window, total, variable] = of_windows[i];
    if (its_window != window) continue;
    if (variable.is_cumulative() && variable.read()) total->of_freed_windows += variable.sum();
    variable.close();
    of_windows[i] = of_windows[--of_windows_count];
  }
}

}  // namespace weft::mpi
