#include "collectors/mpi/backend/variables.h"

#include <numeric>
#include <optional>

#include "collectors/mpi/backend/ledger.h"

namespace weft::mpi {
namespace {

// Only these are touched, because merely allocating a handle for some others crashes the library.
#ifdef OPEN_MPI
constexpr std::array kAllowed{"pml_ob1_unexpected_msgq_length", "pml_ob1_posted_recvq_length",
                              "mpool_hugepage_bytes_allocated"};
#else
constexpr std::array kAllowed{"unexpected_recvq_length", "posted_recvq_length",
                              "unexpected_recvq_buffer_size"};
#endif

using Sum = double (*)(const void* elements, int count);

struct Variable {
  MPI_T_pvar_handle handle;
  int count;
  Sum sum;
  void* elements;
  segment::VariableRecord* record;
};

constinit bool is_open = false;
constinit MPI_T_pvar_session session{};
constinit std::array<Variable, kAllowed.size()> variables{};
constinit std::size_t variable_count = 0;

template <typename Element>
double sum_of(const void* elements, int count) {
  const auto* first = static_cast<const Element*>(elements);
  return std::accumulate(first, first + count, 0.0,
                         [](double sum, Element element) { return sum + double(element); });
}

Sum sum_for(MPI_Datatype type) {
  if (type == MPI_INT) return sum_of<int>;
  if (type == MPI_UNSIGNED) return sum_of<unsigned>;
  if (type == MPI_UNSIGNED_LONG) return sum_of<unsigned long>;
  if (type == MPI_UNSIGNED_LONG_LONG) return sum_of<unsigned long long>;
  if (type == MPI_DOUBLE) return sum_of<double>;
  return nullptr;
}

std::optional<double> read(const Variable& variable) {
  if (real.T_pvar_read(session, variable.handle, variable.elements) != MPI_SUCCESS) return {};
  return variable.sum(variable.elements, variable.count);
}

void release(Variable& variable) {
  real.T_pvar_handle_free(session, &variable.handle);
  std::free(variable.elements);
}

void open_if_allowed(int index) {
  std::array<char, 128> buffer{};
  int length = buffer.size() - 1;
  int binding = 0;
  int continuous = 0;
  int unused = 0;
  int no_description = 0;
  MPI_Datatype type{};
  MPI_T_enum enumeration{};
  if (real.T_pvar_get_info(index, buffer.data(), &length, &unused, &unused, &type, &enumeration,
                           nullptr, &no_description, &binding, &unused, &continuous,
                           &unused) != MPI_SUCCESS) {
    return;
  }
  const std::string_view name = buffer.data();
  if (std::ranges::find(kAllowed, name) == kAllowed.end()) return;

  // Only the world is sure to outlive the handle, and a freed communicator's variable crashes.
  void* object = binding == MPI_T_BIND_MPI_COMM ? static_cast<void*>(&real.world) : nullptr;
  Variable variable{.sum = sum_for(type)};
  if (variable.sum == nullptr || (object == nullptr && binding != MPI_T_BIND_NO_OBJECT) ||
      real.T_pvar_handle_alloc(session, index, object, &variable.handle, &variable.count) !=
          MPI_SUCCESS) {
    return;
  }
  if (continuous == 0) real.T_pvar_start(session, variable.handle);
  variable.elements = std::calloc(variable.count, sizeof(double));
  const auto first_value = variable.elements == nullptr ? std::nullopt : read(variable);
  if (first_value) variable.record = ledger.add_variable(name, *first_value);
  if (variable.record == nullptr) return release(variable);
  variables[variable_count++] = variable;
}

}  // namespace

void open_variables(int thread_level) {
  // Open MPI takes this for the program's own level, so it must be that.
  int provided = 0;
  if (real.T_init_thread(thread_level, &provided) != MPI_SUCCESS) return;
  int count = 0;
  is_open = real.T_pvar_get_num(&count) == MPI_SUCCESS &&
            real.T_pvar_session_create(&session) == MPI_SUCCESS;
  if (!is_open) {
    real.T_finalize();
    return;
  }
  for (int i = 0; i < count && variable_count < variables.size(); ++i) open_if_allowed(i);
}

void sample_variables() {
  for (const Variable& variable : std::span{variables.data(), variable_count}) {
    if (const auto value = read(variable)) {
      segment::store(variable.record->peak, std::max(variable.record->peak, *value));
      segment::store(variable.record->value, *value);
    }
  }
}

void close_variables() {
  if (!is_open) return;
  is_open = false;
  while (variable_count > 0) release(variables[--variable_count]);
  real.T_pvar_session_free(&session);
  real.T_finalize();
}

}  // namespace weft::mpi
