#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"

namespace weft::cli {

/// One kind of file that `weft import` takes. cli/import.cpp lists them.
struct Importer {
  /// By the file's path and its first 64 KiB. It also claims files of its kind that it will refuse,
  /// so as to give the reason.
  bool (*recognises)(const std::string& path, std::string_view head);
  /// Reads all the files that it recognised, with read_input(). Then it sends them, unless the call
  /// has --dry-run, and prints a summary. It throws if a file is refused, having sent nothing.
  void (*run)(const Call& call, const std::vector<std::string>& paths);
};

/// Topologies and forwarding tables. They may begin anywhere in a terminal's log, so this gets the
/// files and directories that no Importer recognises.
void import_fabric(const Call& call, const std::vector<std::string>& paths);

}  // namespace weft::cli
