#include "collectors/mpi/backend/library.h"

#include <dlfcn.h>
#include <link.h>

#include <span>

namespace weft::mpi {
namespace {

int note_library_code(dl_phdr_info* object, std::size_t /*size*/, void* /*data*/) {
  for (const auto& part : std::span{object->dlpi_phdr, object->dlpi_phnum}) {
    const std::uintptr_t start = object->dlpi_addr + part.p_vaddr;
    const auto inside = reinterpret_cast<std::uintptr_t>(real.Group_size);
    if (part.p_type == PT_LOAD && inside - start < part.p_memsz) {
      real.code_start = start;
      real.code_size = part.p_memsz;
      return 1;
    }
  }
  return 0;
}

}  // namespace

bool load_library(void* (*find)(const char*), const char* version) {
  bool complete = true;
  const auto load = [&]<typename Pointer>(Pointer& function, const char* name) {
    function = reinterpret_cast<Pointer>(find(name));
    complete = complete && function != nullptr;
  };
#define WEFT_LOAD(name) load(real.name, "PMPI_" #name);
  WEFT_MPI_FUNCTIONS(WEFT_LOAD)
  WEFT_MPI_QUERIES(WEFT_LOAD)
#undef WEFT_LOAD
  real.find = find;
  real.version = version;
  real.world = MPI_COMM_WORLD;
  ::dl_iterate_phdr(note_library_code, nullptr);
  return complete;
}

void* find_variable(const char* name) {
  // If the program holds a copy of the variable, the library uses that and not its own.
  void* variable = ::dlsym(RTLD_DEFAULT, name);
  return variable != nullptr ? variable : real.find(name);
}

}  // namespace weft::mpi
