// An MPI with MPICH's binary interface and a world of any size, in which this is the only process
// and nothing is sent. It stands in where no real one can run: on another processor, and in a job
// of 100,000 ranks. Like MVAPICH2 it has performance variables and no large-count forms.

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

namespace {

struct Variable {
  const char* name;
  int kind;
  int binding;
};

constexpr std::array kVariables{
    Variable{"mv2_ud_vbuf_allocated", MPI_T_PVAR_CLASS_COUNTER, MPI_T_BIND_NO_OBJECT},
    Variable{"unexpected_recvq_length", MPI_T_PVAR_CLASS_LEVEL, MPI_T_BIND_MPI_COMM},
    Variable{"site_special", MPI_T_PVAR_CLASS_LEVEL, MPI_T_BIND_NO_OBJECT},
    Variable{"mtl_psm2_crashes", MPI_T_PVAR_CLASS_LEVEL, MPI_T_BIND_NO_OBJECT}};

unsigned sends = 0;

int world_size() { return std::atoi(std::getenv("STAND_IN_RANKS")); }

/// One for each rank, if the variable is a communicator's.
int elements_of(const Variable& variable) {
  return variable.binding == MPI_T_BIND_MPI_COMM ? world_size() : 1;
}

template <typename T>
int answer(T* place, T value) {
  *place = value;
  return MPI_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): mpi.h has its own.
#define PROVIDE(name, ...)                                              \
  extern "C" [[gnu::alias("PMPI_" #name)]] int MPI_##name(__VA_ARGS__); \
  extern "C" int PMPI_##name(__VA_ARGS__)

extern "C" int MPIR_Dup_fn(MPI_Comm, int, void*, void*, void*, int*) { return 0; }

PROVIDE(Get_library_version, char* version, int* length) {
  return answer(length, std::snprintf(version, 64, "MPICH Version:\t3.2 (stand-in)\n"));
}
PROVIDE(Init, int*, char***) { return 0; }
PROVIDE(Finalize) { return 0; }
PROVIDE(Query_thread, int* level) { return answer(level, int{MPI_THREAD_SINGLE}); }
PROVIDE(Comm_rank, MPI_Comm, int* rank) { return answer(rank, 0); }
PROVIDE(Comm_size, MPI_Comm, int* size) { return answer(size, world_size()); }
PROVIDE(Comm_test_inter, MPI_Comm, int* flag) { return answer(flag, 0); }
PROVIDE(Comm_group, MPI_Comm, MPI_Group*) { return 0; }
PROVIDE(Win_get_group, MPI_Win, MPI_Group*) { return 0; }
PROVIDE(Group_size, MPI_Group, int* size) { return answer(size, world_size()); }
PROVIDE(Group_compare, MPI_Group, MPI_Group, int* result) { return answer(result, MPI_IDENT); }
PROVIDE(Group_free, MPI_Group*) { return 0; }
PROVIDE(Topo_test, MPI_Comm, int* topology) { return answer(topology, MPI_UNDEFINED); }
PROVIDE(Type_size_x, MPI_Datatype type, MPI_Count* size) {
  return answer(size, MPI_Count{type >> 8 & 0xff});
}

PROVIDE(Send, const void*, int, MPI_Datatype, int, int, MPI_Comm) {
  ++sends;
  return 0;
}

/// It succeeds only if the arguments that came on the stack are the caller's.
PROVIDE(Sendrecv, const void*, int, MPI_Datatype, int, int, void*, int, MPI_Datatype, int source,
        int tag, MPI_Comm comm, MPI_Status* status) {
  return source == 11 && tag == 12 && comm == MPI_COMM_WORLD && status == MPI_STATUS_IGNORE
             ? 0
             : MPI_ERR_ARG;
}

PROVIDE(Alltoallv, const void*, const int*, const int*, MPI_Datatype, void*, const int*, const int*,
        MPI_Datatype, MPI_Comm) {
  return 0;
}
PROVIDE(Allreduce, const void*, void*, int, MPI_Datatype, MPI_Op, MPI_Comm) { return 0; }
PROVIDE(Put, const void*, int, MPI_Datatype, int, MPI_Aint, int, MPI_Datatype, MPI_Win) {
  return 0;
}
PROVIDE(Get, void*, int, MPI_Datatype, int, MPI_Aint, int, MPI_Datatype, MPI_Win) { return 0; }

PROVIDE(T_init_thread, int, int*) { return 0; }
PROVIDE(T_finalize) { return 0; }
PROVIDE(T_pvar_session_create, MPI_T_pvar_session*) { return 0; }
PROVIDE(T_pvar_session_free, MPI_T_pvar_session*) { return 0; }
PROVIDE(T_pvar_handle_free, MPI_T_pvar_session, MPI_T_pvar_handle*) { return 0; }
PROVIDE(T_cvar_get_num, int* count) { return answer(count, 0); }
PROVIDE(T_pvar_get_num, int* count) { return answer(count, int(kVariables.size())); }

PROVIDE(T_pvar_get_info, int index, char* name, int* length, int*, int* kind, MPI_Datatype* type,
        MPI_T_enum*, char*, int*, int* binding, int*, int* continuous, int*) {
  std::snprintf(name, *length, "%s", kVariables[index].name);
  *kind = kVariables[index].kind;
  *type = MPI_UNSIGNED;
  *binding = kVariables[index].binding;
  return answer(continuous, 1);
}

PROVIDE(T_pvar_handle_alloc, MPI_T_pvar_session, int index, void*, MPI_T_pvar_handle* handle,
        int* count) {
  if (index == kVariables.size() - 1) std::abort();
  *handle = reinterpret_cast<MPI_T_pvar_handle>(const_cast<Variable*>(&kVariables[index]));
  return answer(count, elements_of(kVariables[index]));
}

PROVIDE(T_pvar_read, MPI_T_pvar_session, MPI_T_pvar_handle handle, void* elements) {
  const auto& variable = *reinterpret_cast<const Variable*>(handle);
  std::fill_n(static_cast<unsigned*>(elements), elements_of(variable),
              variable.kind == MPI_T_PVAR_CLASS_COUNTER ? sends : 1);
  return 0;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// The agent wants these to be there, and has no cause to call them.
extern "C" void never_called() { std::abort(); }
asm(".irp name, Type_get_envelope, Comm_remote_group, Group_translate_ranks, Cartdim_get, "
    "Cart_shift, "
    "Graph_neighbors_count, Graph_neighbors, Dist_graph_neighbors_count, Dist_graph_neighbors, "
    "T_pvar_start, T_cvar_get_info, T_cvar_handle_alloc, T_cvar_handle_free, T_cvar_read, "
    "Win_get_name\n"
    ".globl PMPI_\\name\n.set PMPI_\\name, never_called\n.endr");
