#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "formats/forwarding_tables.h"
#include "formats/ibnetdiscover.h"

namespace weft::cli {

/// What a set of files says about one subnet.
struct ImportedFiles {
  struct Table {
    std::string file;
    formats::SavedTable saved;
  };

  std::optional<Topology> topology;
  std::string topology_file;
  std::vector<Table> tables;  ///< One for each switch.
  std::vector<std::string> warnings;
};

/// Reads files, directories and `-`, in any order. What a directory holds besides topologies and
/// tables is passed over with a warning. Throws if a file is refused, naming it and the line.
ImportedFiles read_import_files(const std::vector<std::string>& paths);

bool describes_fabric(const std::string& path);

/// Without hidden ones.
std::set<std::string> files_below(const std::string& directory);
/// A warning about files of a directory that were not read.
std::string passed_over(const std::string& directory, std::vector<std::string> files);

/// A file, or standard input for `-`. Throws std::system_error.
std::string read_input(const std::string& path);
/// Its first 64 KiB.
std::string read_head(const std::string& path);
/// What to call it in a message.
std::string input_name(const std::string& path);

}  // namespace weft::cli
