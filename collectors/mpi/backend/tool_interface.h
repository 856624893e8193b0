#pragma once

#include <optional>

#include "collectors/mpi/backend/library.h"

// The little of MPI_T that the agent uses. For one thread at a time.

namespace weft::mpi {

/// Call it just after MPI_Init, and the rest only if it returns true.
bool open_tool_interface(int thread_level);
/// Call it before MPI_Finalize: afterwards Open MPI 4 crashes in MPI_T_finalize.
void close_tool_interface();

using VariableName = std::array<char, 128>;

/// Reads element `index` of an array of one of MPI_T's numeric types.
using ElementReader = double (*)(const void* elements, int index);
/// Null for any other type.
ElementReader reader_for(Type type);

/// A performance variable of the process, of MPI_COMM_WORLD or of a window. One whose object was
/// freed crashes the library.
class Variable {
 public:
  static int count();
  /// Empty if the index is no longer in use, or the variable is of no use here.
  static std::optional<Variable> describe(int index);

  const char* name() const { return name_.data(); }
  bool is_cumulative() const { return is_cumulative_; }

  bool is_of_window() const { return binding_ == MPI_T_BIND_MPI_WIN; }

  /// Merely this crashes the library for some variables.
  bool open(MPI_Win window = {});
  void close();

  /// Reads it into a buffer that all variables share.
  bool read();
  int size() const { return size_; }
  /// Of the latest reading of any variable, which must be this one's.
  double element(int position) const;
  double sum() const;

 private:
  VariableName name_{};
  int index_ = 0;
  bool is_cumulative_ = false;
  bool is_continuous_ = false;
  int binding_ = 0;
  ElementReader reader_ = nullptr;
  MPI_T_pvar_handle handle_{};
  int size_ = 0;
};

}  // namespace weft::mpi
