// MPI_T gives a control variable's value but not its default, so each family is asked in its own
// way.

#include <cstdio>

#include "collectors/mpi/backend/environment.h"
#include "collectors/mpi/backend/ledger.h"
#include "collectors/mpi/backend/tool_interface.h"
#include "collectors/mpi/backend/variables.h"

namespace weft::mpi {
namespace {

#ifdef OPEN_MPI

/// Those that the launcher sets for its own purposes, among them addresses and keys.
bool is_launchers(std::string_view name) {
  constexpr std::array kPrefixes{"orte_",        "ess",        "pmix",
                                 "oob_",         "plm",        "routed",
                                 "rmaps_",       "shmem_",     "mpi_oversubscribe",
                                 "mca_base_",    "mca_param_", "mca_component_",
                                 "initial_wdir", "schizo"};
  return std::ranges::any_of(kPrefixes,
                             [&](const char* prefix) { return name.starts_with(prefix); });
}

/// Open MPI keeps where each value came from. Null if it is the default.
const char* source_of(int index) {
  using Ask = int (*)(int index, const void* value, int* source, const char** file);
  static constinit Ask ask = nullptr;
  if (ask == nullptr) ask = reinterpret_cast<Ask>(real.find("mca_base_var_get_value"));
  constexpr std::array<const char*, 6> kSources{nullptr, "command line", "environment",
                                                "file",  "library",      "override file"};
  int source = 0;
  const bool told = ask != nullptr && ask(index, nullptr, &source, nullptr) == 0 && source >= 0 &&
                    source < int(kSources.size());
  return told ? kSources[source] : nullptr;
}

void record_if_set(int index, const char* name, Type type) {
  // Open MPI copies a text whatever its length. This is twice the longest in an environment.
  constexpr std::size_t kRoom = 256 << 10;
  const char* source = source_of(index);
  if (source == nullptr || is_launchers(name)) return;
  MPI_T_cvar_handle handle{};
  int count = 0;
  if (real.T_cvar_handle_alloc(index, nullptr, &handle, &count) != MPI_SUCCESS) return;
  auto* value = static_cast<char*>(std::calloc(kRoom, 1));
  if (value != nullptr && real.T_cvar_read(handle, value) == MPI_SUCCESS) {
    const ElementReader number = reader_for(type);
    if (number != nullptr) std::snprintf(value, kRoom, "%.16g", number(value, 0));
    if (number != nullptr || type == MPI_CHAR) ledger.add_control(name, value, source);
  }
  std::free(value);
  real.T_cvar_handle_free(&handle);
}

#else

/// MPICH and MVAPICH take theirs only from the environment, under several prefixes.
void record_if_set(int /*index*/, const char* name, Type /*type*/) {
  constexpr std::array<std::string_view, 5> kPrefixes{"MPIR_CVAR_", "MVP_", "MV2_", "MPIR_PARAM_",
                                                      "MPICH_"};
  const auto* own = std::ranges::find_if(
      kPrefixes, [&](auto prefix) { return std::string_view{name}.starts_with(prefix); });
  const char* stem = own == kPrefixes.end() ? name : name + own->size();
  // The launcher sets this one.
  if (std::string_view{stem}.ends_with("INTERFACE_HOSTNAME")) return;
  for (const std::string_view prefix : kPrefixes) {
    std::array<char, 2 * sizeof(VariableName)> alias{};
    std::snprintf(alias.data(), alias.size(), "%s%s", prefix.data(), stem);
    if (is_set(alias.data()))
      return ledger.add_control(name, environment(alias.data()), "environment");
  }
}

#endif

}  // namespace

void record_controls() {
  int count = 0;
  if (real.T_cvar_get_num(&count) != MPI_SUCCESS) return;
  for (int index = 0; index < count; ++index) {
    VariableName name{};
    int length = name.size() - 1;
    int binding = 0;
    int unused = 0;
    int no_description = 0;
    Type type{};
    MPI_T_enum enumeration{};
    if (real.T_cvar_get_info(index, name.data(), &length, &unused, &type, &enumeration, nullptr,
                             &no_description, &binding, &unused) == MPI_SUCCESS &&
        binding == MPI_T_BIND_NO_OBJECT) {
      record_if_set(index, name.data(), type);
    }
  }
}

}  // namespace weft::mpi
