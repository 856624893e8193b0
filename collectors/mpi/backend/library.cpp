#include "collectors/mpi/backend/library.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>

namespace weft::mpi {
namespace {

// In the order of the members of Functions and of Queries.
#define WEFT_NAME(name) "PMPI_" #name,
#define WEFT_LARGE_NAME(name) WEFT_IF_LARGE(WEFT_NAME(name##_c))
constexpr std::array kFunctionSymbols{WEFT_MPI_FUNCTIONS(WEFT_NAME)
                                          WEFT_MPI_WITH_LARGE_FORMS(WEFT_LARGE_NAME)};
constexpr std::array kQuerySymbols{WEFT_MPI_QUERIES(WEFT_NAME)};

template <std::size_t kSize>
std::array<void*, kSize> find_all(const std::array<const char*, kSize>& symbols) {
  std::array<void*, kSize> found{};
  std::ranges::transform(symbols, found.begin(), real.find);
  return found;
}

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
  real.find = find;
  real.version = version;
  const auto queries = find_all(kQuerySymbols);
  static_cast<Queries&>(real) = std::bit_cast<Queries>(queries);
  static_cast<Functions&>(real) = std::bit_cast<Functions>(find_all(kFunctionSymbols));
  real.world = MPI_COMM_WORLD;
  real.no_op = MPI_NO_OP;
  ::dl_iterate_phdr(note_library_code, nullptr);
  return std::ranges::count(queries, nullptr) == 0;
}

void* member_named(const Functions& functions, const char* name) {
  const auto members = std::bit_cast<std::array<void*, kFunctionSymbols.size()>>(functions);
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (std::strcmp(kFunctionSymbols[i] + 1, name) == 0) return members[i];
  }
  return nullptr;
}

void* find_variable(const char* name) {
  // If the program holds a copy of the variable, the library uses that and not its own.
  void* variable = ::dlsym(RTLD_DEFAULT, name);
  return variable != nullptr ? variable : real.find(name);
}

}  // namespace weft::mpi
