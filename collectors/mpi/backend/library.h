#pragma once

#include <mpi.h>

#include <array>
#include <cstdint>
#include <type_traits>

#include "collectors/mpi/functions.h"

// The MPI library of this process. A back end is not linked to it, and reaches it only from here.

/// What the agent asks the library. None of these communicates.
// clang-format off
#define WEFT_MPI_QUERIES(X)                                                                     \
  X(Query_thread) X(Type_size_x) X(Comm_rank) X(Comm_size) X(Comm_test_inter) X(Comm_group)     \
  X(Comm_remote_group) X(Group_size) X(Group_compare) X(Group_translate_ranks) X(Group_free)    \
  X(T_init_thread) X(T_finalize) X(T_pvar_get_num) X(T_pvar_get_info) X(T_pvar_session_create)  \
  X(T_pvar_session_free) X(T_pvar_handle_alloc) X(T_pvar_handle_free) X(T_pvar_start)           \
  X(T_pvar_read)
// clang-format on

namespace weft::mpi {

#define WEFT_ENUMERATOR(name) name,
enum class Function : std::uint8_t { WEFT_MPI_FUNCTIONS(WEFT_ENUMERATOR) };
#undef WEFT_ENUMERATOR

#define WEFT_NAME(name) "MPI_" #name,
inline constexpr std::array kFunctionNames{WEFT_MPI_FUNCTIONS(WEFT_NAME)};
#undef WEFT_NAME

#define WEFT_POINTER(name) decltype(&PMPI_##name) name;  // NOLINT(bugprone-macro-parentheses)
struct Functions {
  WEFT_MPI_FUNCTIONS(WEFT_POINTER)
};

struct Library : Functions {
  WEFT_MPI_QUERIES(WEFT_POINTER)
  MPI_Comm world;
  std::uintptr_t code_start;
  std::uintptr_t code_size;
  const char* version;
  void* (*find)(const char*);

  bool holds(const void* code) const {
    return reinterpret_cast<std::uintptr_t>(code) - code_start < code_size;
  }
};
#undef WEFT_POINTER

/// Constant once load_library has returned.
inline constinit Library real{};

/// False if the library lacks something.
bool load_library(void* (*find)(const char*), const char* version);

/// The address of one of the library's variables, or null.
void* find_variable(const char* name);

#ifdef OPEN_MPI
// Open MPI's predefined handles are addresses of variables. This makes each use a slow look-up.
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global) static_cast<type>(weft::mpi::find_variable(#global))
#endif

/// The type of an empty message may be null, and is not looked at.
inline std::uint64_t payload(std::int64_t count, MPI_Datatype type) {
  MPI_Count size = 0;
  if (count <= 0 || real.Type_size_x(type, &size) != MPI_SUCCESS || size < 0) return 0;
  return static_cast<std::uint64_t>(count) * static_cast<std::uint64_t>(size);
}

/// Read from fields that are part of each family's binary interface. MPI_Get_count would need the
/// receive's datatype, which may have been freed by the time that it completes.
inline std::uint64_t arrived(const MPI_Status& status) {
#ifdef OPEN_MPI
  return status._cancelled != 0 ? 0 : status._ucount;
#else
  const std::uint64_t high = static_cast<std::uint32_t>(status.count_hi_and_cancelled);
  return (high & 1) != 0 ? 0 : (high >> 1) << 32 | static_cast<std::uint32_t>(status.count_lo);
#endif
}

/// A handle, which is a pointer in one family and an integer in the other, as a Table's key.
template <typename Handle>
std::uint64_t key_of(Handle handle) {
  if constexpr (std::is_pointer_v<Handle>) {
    return reinterpret_cast<std::uintptr_t>(handle);
  } else {
    return static_cast<std::uint32_t>(handle);
  }
}

}  // namespace weft::mpi
