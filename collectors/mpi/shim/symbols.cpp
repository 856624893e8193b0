#include "collectors/mpi/shim/symbols.h"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <climits>
#include <cstdio>

namespace weft::mpi {
namespace {

using Path = std::array<char, PATH_MAX>;

/// The loader is locked while it lists its objects, so the path is copied out and opened later.
bool loaded_object(int index, Path& path) {
  struct Search {
    int to_skip;
    Path& path;
  } search{index, path};
  const auto visit = [](dl_phdr_info* object, std::size_t /*size*/, void* data) {
    auto& [to_skip, found] = *static_cast<Search*>(data);
    if (to_skip-- > 0) return 0;
    std::snprintf(found.data(), found.size(), "%s", object->dlpi_name);
    return 1;
  };
  return ::dl_iterate_phdr(visit, &search) != 0;
}

/// In a loaded file or the libraries that it needs.
void* find_from(const char* path, const char* name) {
  void* object = ::dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
  if (object == nullptr) return nullptr;
  void* symbol = ::dlsym(object, name);
  // The object stays open, so that the address stays good.
  if (symbol != nullptr && !in_same_object(symbol, reinterpret_cast<void*>(&find_next)))
    return symbol;
  ::dlclose(object);
  return nullptr;
}

/// Interpreters load MPI with RTLD_LOCAL, where RTLD_NEXT does not look.
void* find_in_local_scopes(const char* name) {
  Path path;
  for (int index = 1; loaded_object(index, path); ++index) {
    if (void* symbol = find_from(path.data(), name)) return symbol;
  }
  return nullptr;
}

}  // namespace

void* find_next(const char* name) {
  void* symbol = ::dlsym(RTLD_NEXT, name);
  return symbol != nullptr ? symbol : find_in_local_scopes(name);
}

void* find_private(const char* name, const void* caller) {
  Dl_info file{};
  void* symbol = ::dladdr(caller, &file) != 0 ? find_from(file.dli_fname, name) : nullptr;
  return symbol != nullptr ? symbol : find_in_local_scopes(name);
}

// Not by $ORIGIN, which is the folder of whoever wraps dlopen, as sanitizers and profilers do.
void* load_beside_shim(const char* path) {
  static Path folder;
  static Path whole;
  Dl_info file{};
  if (::dladdr(reinterpret_cast<void*>(&find_next), &file) == 0) return nullptr;
  void* shim = ::dlopen(file.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  if (shim == nullptr || ::dlinfo(shim, RTLD_DI_ORIGIN, folder.data()) != 0) return nullptr;
  const int length = std::snprintf(whole.data(), whole.size(), "%s/%s", folder.data(), path);
  return length < int(whole.size()) ? ::dlopen(whole.data(), RTLD_NOW | RTLD_LOCAL) : nullptr;
}

bool in_same_object(const void* one, const void* other) {
  Dl_info first{};
  Dl_info second{};
  return ::dladdr(one, &first) != 0 && ::dladdr(other, &second) != 0 &&
         first.dli_fbase == second.dli_fbase;
}

}  // namespace weft::mpi
