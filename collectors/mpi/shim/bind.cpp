// Decides, at a function's first call, where its jump leads. Until then the shim runs no code.

#include <dlfcn.h>
#include <pthread.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <string_view>

#include "collectors/mpi/backend.h"
#include "collectors/mpi/shim/call_sites.h"
#include "collectors/mpi/shim/symbols.h"
#include "collectors/mpi/shim/withdraw.h"
#include "collectors/segment/job_name.h"

namespace weft::mpi {
namespace {

constexpr const char* kVersionFunction = "PMPI_Get_library_version";

/// Null unless a back end has attached.
decltype(&weft_mpi_wrapper) wrapper_for = nullptr;

void* mpi_library = nullptr;

/// Like find_next, but quick also where the answer is no.
void* find_in_mpi(const char* name) {
  void* symbol = ::dlsym(RTLD_NEXT, name);
  return symbol != nullptr ? symbol : ::dlsym(mpi_library, name);
}

/// The back end whose binary interface the library has, or null. A wrong guess would crash the
/// job, so the library must both name itself and define a symbol that its family's mpi.h needs.
const char* backend_path(std::string_view version, const void* library, const char* file) {
  // The standard ABI's library gives its maker's version, and has other handles.
  if (std::strstr(file, "libmpi_abi") != nullptr) return nullptr;
  const auto defines = [&](const char* name) { return in_same_object(find_in_mpi(name), library); };
  if ((version.starts_with("Open MPI v4.") || version.starts_with("Open MPI v5.")) &&
      defines("ompi_mpi_comm_world")) {
    return "weft/mpi-openmpi.so";
  }
  if ((version.starts_with("MPICH") || version.starts_with("MVAPICH")) && defines("MPIR_Dup_fn")) {
    return "weft/mpi-mpich.so";
  }
  return nullptr;
}

void load_backend() {
  // Twice the largest MPI_MAX_LIBRARY_VERSION_STRING known, and too much for a thread's stack.
  static std::array<char, 16384> version;
  int length = 0;
  void* get_version = find_next(kVersionFunction);
  Dl_info file{};
  if (::dladdr(get_version, &file) == 0) return;
  mpi_library = ::dlopen(file.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  if (mpi_library == nullptr) return;
  withdraw_unless_found(find_in_mpi);
  if (segment::is_disabled()) return;
  if (reinterpret_cast<int (*)(char*, int*)>(get_version)(version.data(), &length) != 0) return;
  const char* path = backend_path(version.data(), get_version, file.dli_fname);
  void* backend = path == nullptr ? nullptr : load_beside_shim(path);
  if (backend == nullptr) return;
  const auto attach =
      reinterpret_cast<decltype(&weft_mpi_attach)>(::dlsym(backend, "weft_mpi_attach"));
  if (attach != nullptr && attach(find_in_mpi, version.data())) {
    wrapper_for = reinterpret_cast<decltype(wrapper_for)>(::dlsym(backend, "weft_mpi_wrapper"));
  }
}

/// `next` is where the call would go without the shim.
void* destination(const char* name, void* next) {
  if (next == nullptr || find_next(kVersionFunction) == nullptr) return next;
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  ::pthread_once(&once, load_backend);
  if (wrapper_for == nullptr) return next;

  const char* plain_name = name[0] == 'P' ? name + 1 : name;
  std::array<char, 64> profiling_name{};
  std::snprintf(profiling_name.data(), profiling_name.size(), "P%s", plain_name);
  // Another tool's MPI_X goes first. It calls PMPI_X, and the call is counted there.
  if (!in_same_object(next, find_next(profiling_name.data()))) return next;
  void* wrapper = wrapper_for(plain_name);
  return wrapper != nullptr ? wrapper : next;
}

/// For a program without MPI that tests a weak symbol, finds the shim's and calls it.
int fail_without_mpi() {
  constexpr int kSomeError = 16;  // Only MPI_SUCCESS has the same value everywhere.
  return kSomeError;
}

}  // namespace
}  // namespace weft::mpi

/// Called from jumps.S. Threads that race here store the same address.
extern "C" void* weft_mpi_bind(const char* name, void** slot, const void* caller) {
  if (void* known = weft::mpi::remembered_target(slot, caller)) return known;
  const int callers_errno = errno;
  void* global = ::dlsym(RTLD_NEXT, name);
  void* next = global != nullptr ? global : weft::mpi::find_private(name, caller);
  void* target = weft::mpi::destination(name, next);
  ::dlerror();  // Failed look-ups are not for the program to see.
  errno = callers_errno;
  // The slot stays unbound, since MPI may yet be loaded.
  if (target == nullptr) return reinterpret_cast<void*>(&weft::mpi::fail_without_mpi);
  if (global != nullptr) {
    __atomic_store_n(slot, target, __ATOMIC_RELEASE);
  } else {
    weft::mpi::remember_target(slot, caller, target);
  }
  return target;
}

/// A program built with GCC's AddressSanitizer would refuse to start behind a preloaded library.
extern "C" [[gnu::visibility("default")]] const char* __asan_default_options() {
  return "verify_asan_link_order=0";
}
