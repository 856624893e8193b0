#include "collectors/mpi/backend/tool_interface.h"

#include <cstdlib>

namespace weft::mpi {
namespace {

constinit bool is_open = false;
constinit MPI_T_pvar_session session{};
/// Shared, because a variable may have an element for each rank of the job.
constinit void* reading = nullptr;
constinit int reading_room = 0;

template <typename Element>
double read_as(const void* elements, int index) {
  return static_cast<double>(static_cast<const Element*>(elements)[index]);
}

bool make_room(int elements) {
  if (elements <= reading_room) return true;
  void* larger = std::calloc(elements, sizeof(std::uint64_t));
  if (larger == nullptr) return false;
  std::free(reading);
  reading = larger;
  reading_room = elements;
  return true;
}

}  // namespace

bool open_tool_interface(int thread_level) {
  // Open MPI takes this for the program's own level, so it must be that.
  int provided = 0;
  if (real.T_init_thread(thread_level, &provided) != MPI_SUCCESS) return false;
  is_open = real.T_pvar_session_create(&session) == MPI_SUCCESS;
  if (!is_open) real.T_finalize();
  return is_open;
}

void close_tool_interface() {
  if (!is_open) return;
  is_open = false;
  real.T_pvar_session_free(&session);
  real.T_finalize();
}

ElementReader reader_for(Type type) {
  if (type == MPI_INT || type == MPI_INT32_T) return read_as<int>;
  if (type == MPI_UNSIGNED || type == MPI_UINT32_T) return read_as<unsigned>;
  if (type == MPI_LONG || type == MPI_INT64_T || type == MPI_COUNT) return read_as<std::int64_t>;
  if (type == MPI_UNSIGNED_LONG || type == MPI_UNSIGNED_LONG_LONG || type == MPI_UINT64_T)
    return read_as<std::uint64_t>;
  if (type == MPI_DOUBLE) return read_as<double>;
  if (type == MPI_C_BOOL) return read_as<bool>;
  return nullptr;
}

int Variable::count() {
  int number = 0;
  return real.T_pvar_get_num(&number) == MPI_SUCCESS ? number : 0;
}

std::optional<Variable> Variable::describe(int index) {
  Variable variable;
  int length = variable.name_.size() - 1;
  int kind = 0;

  int continuous = 0;
  int unused = 0;
  int no_description = 0;
  Type type{};
  MPI_T_enum enumeration{};
  if (real.T_pvar_get_info(index, variable.name_.data(), &length, &unused, &kind, &type,
                           &enumeration, nullptr, &no_description, &variable.binding_, &unused,
                           &continuous, &unused) != MPI_SUCCESS) {
    return std::nullopt;
  }
  variable.index_ = index;
  variable.is_cumulative_ = kind == MPI_T_PVAR_CLASS_COUNTER ||
                            kind == MPI_T_PVAR_CLASS_AGGREGATE || kind == MPI_T_PVAR_CLASS_TIMER;
  variable.is_continuous_ = continuous != 0;
  variable.reader_ = reader_for(type);
  const bool has_object = variable.binding_ == MPI_T_BIND_NO_OBJECT ||
                          variable.binding_ == MPI_T_BIND_MPI_COMM || variable.is_of_window();
  if (variable.reader_ == nullptr || !has_object) return std::nullopt;
  return variable;
}

bool Variable::open(MPI_Win window) {
  void* object = nullptr;
  if (binding_ == MPI_T_BIND_MPI_COMM) object = static_cast<void*>(&real.world);
  if (is_of_window()) object = static_cast<void*>(&window);
  if (real.T_pvar_handle_alloc(session, index_, object, &handle_, &size_) != MPI_SUCCESS)
    return false;
  if (!is_continuous_) real.T_pvar_start(session, handle_);
  if (size_ > 0 && make_room(size_) && read()) return true;
  close();
  return false;
}

void Variable::close() { real.T_pvar_handle_free(session, &handle_); }

bool Variable::read() { return real.T_pvar_read(session, handle_, reading) == MPI_SUCCESS; }

double Variable::element(int position) const { return reader_(reading, position); }

double Variable::sum() const {
  double total = 0;
  for (int i = 0; i < size_; ++i) total += element(i);
  return total;
}

}  // namespace weft::mpi
