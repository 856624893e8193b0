#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

#include "collectors/mpi/backend/mpi4.h"
#include "collectors/mpi/functions.h"

// The MPI library of this process. A back end is not linked to it, and reaches it only from here.

/// What the agent asks the library. None of these communicates.
// clang-format off
#define WEFT_MPI_QUERIES(X)                                                                       \
  X(Query_thread) X(Type_size_x) X(Type_get_envelope) X(Comm_rank) X(Comm_size)                   \
  X(Comm_test_inter) X(Comm_group) X(Comm_remote_group) X(Win_get_group) X(Group_size)            \
  X(Group_compare) X(Group_translate_ranks) X(Group_free) X(Topo_test) X(Cartdim_get)             \
  X(Cart_shift) X(Graph_neighbors_count) X(Graph_neighbors) X(Dist_graph_neighbors_count)         \
  X(Dist_graph_neighbors) X(T_init_thread) X(T_finalize) X(T_pvar_get_num) X(T_pvar_get_info)     \
  X(T_pvar_session_create) X(T_pvar_session_free) X(T_pvar_handle_alloc) X(T_pvar_handle_free)    \
  X(T_pvar_start) X(T_pvar_read) X(T_cvar_get_num) X(T_cvar_get_info) X(T_cvar_handle_alloc)      \
  X(T_cvar_handle_free) X(T_cvar_read) X(Win_get_name)
// clang-format on

/// Its argument, if this family has the large-count forms.
#if MPI_VERSION >= 4
#define WEFT_IF_LARGE(...) __VA_ARGS__
#else
#define WEFT_IF_LARGE(...)
#endif

namespace weft::mpi {

using Bytes = std::uint64_t;
/// Of items: an int, or an MPI_Count in a large-count form.
using Count = std::int64_t;
using Buffer = const void*;
using Type = MPI_Datatype;

/// A large-count form counts as its function, as it does in Fortran.
#define WEFT_ENUMERATOR(name) name,
enum class Function : std::uint16_t { WEFT_MPI_FUNCTIONS(WEFT_ENUMERATOR) };
#undef WEFT_ENUMERATOR

#define WEFT_NAME(name) "MPI_" #name,
inline constexpr std::array kFunctionNames{WEFT_MPI_FUNCTIONS(WEFT_NAME)};
#undef WEFT_NAME

#define WEFT_POINTER(name) decltype(&PMPI_##name) name;  // NOLINT(bugprone-macro-parentheses)
#define WEFT_LARGE_POINTER(name) WEFT_IF_LARGE(WEFT_POINTER(name##_c))
/// Null where the library is too old to have one.
struct Functions {
  WEFT_MPI_FUNCTIONS(WEFT_POINTER)
  WEFT_MPI_WITH_LARGE_FORMS(WEFT_LARGE_POINTER)
};

struct Queries {
  WEFT_MPI_QUERIES(WEFT_POINTER)
};
#undef WEFT_LARGE_POINTER
#undef WEFT_POINTER

struct Library : Functions, Queries {
  MPI_Comm world;
  MPI_Op no_op;
  std::uintptr_t code_start;
  std::uintptr_t code_size;
  const char* version;
  void* (*find)(const char*);

  bool holds(const void* code) const {
    return reinterpret_cast<std::uintptr_t>(code) - code_start < code_size;
  }
};

/// Constant once load_library has returned.
inline constinit Library real{};

/// False if the library lacks something that the agent needs.
bool load_library(void* (*find)(const char*), const char* version);

/// The member for a name like `MPI_Send`, or null.
void* member_named(const Functions& functions, const char* name);

/// The address of one of the library's variables, or null.
void* find_variable(const char* name);

#ifdef OPEN_MPI
// Open MPI's predefined handles are addresses of variables. This makes each use a slow look-up.
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global) static_cast<type>(weft::mpi::find_variable(#global))
#endif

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
