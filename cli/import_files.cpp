#include "cli/import_files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <map>

#include "cli/terminal.h"
#include "formats/format_error.h"
#include "formats/text_file.h"
#include "runtime/failure.h"
#include "runtime/files.h"

namespace weft::cli {
namespace {

namespace fs = std::filesystem;

bool is_stream(const std::string& path) { return path == "-" || !fs::is_regular_file(path); }

std::string read_standard_input() {
  std::string contents;
  std::array<char, 1 << 16> buffer{};
  while (const std::size_t size = std::fread(buffer.data(), 1, buffer.size(), stdin)) {
    contents.append(buffer.data(), size);
  }
  if (std::ferror(stdin) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot read standard input");
  }
  return contents;
}

/// A pipe can be read only once, and is needed twice: to recognise it, and to import it.
const std::string& contents_of_stream(const std::string& path) {
  static std::map<std::string, std::string> streams;
  if (!streams.contains(path)) {
    streams.emplace(path, path == "-" ? read_standard_input() : read_file(path));
  }
  return streams.at(path);
}

[[noreturn]] void refuse_unknown(const std::string& name, std::string_view contents) {
  const auto starts = [&](std::string_view magic) { return contents.starts_with(magic); };
  if (starts("\x1f\x8b") ||
      starts("\xfd"
             "7zXZ") ||
      starts("\x28\xb5\x2f\xfd") || starts("PK\x03\x04")) {
    throw Failure(name + ": line 1: the file is compressed", "unpack it first");
  }
  const std::string text = formats::plain_text(contents);
  if (text.find_first_not_of(" \t\n") == std::string::npos) {
    throw Failure(name + ": line 1: the file is empty",
                  "see whether the command that made it failed");
  }
  if (text.find("\"traceEvents\"") != std::string::npos) {
    throw Failure(name + ": line 1: a trace must be JSON in UTF-8, with nothing above it",
                  "import it as the profiler exported it");
  }
  try {
    formats::require_text(contents);
  } catch (const formats::FormatError& error) {
    throw std::runtime_error(name + ": " + error.what());
  }
  const auto lines = std::ranges::count(contents, '\n') + (contents.ends_with('\n') ? 0 : 1);
  throw Failure(
      fmt::format("{}: line {}: the file ends without a node or a forwarding table", name, lines),
      "give the output of ibnetdiscover, dump_fts or ibroute; for jobs, of sacct, squeue or qstat");
}

class Gatherer {
 public:
  void add_path(const std::string& path) {
    if (path == "-" || !fs::is_directory(path)) {
      const std::string name = input_name(path);
      const std::string contents = read_input(path);
      if (!add_file(name, contents)) refuse_unknown(name, contents);
      return;
    }
    const std::set<std::string> files = files_below(path);
    std::vector<std::string> others;
    for (const std::string& file : files) {
      if (!add_file(file, read_file(file))) others.push_back(file);
    }
    if (others.size() == files.size()) {
      throw Failure(path + " holds no topology and no forwarding table",
                    "give the output of ibnetdiscover, dump_fts or ibroute");
    }
    if (!others.empty()) found_.warnings.push_back(passed_over(path, others));
  }

  ImportedFiles finish() && {
    for (auto& [guid, table] : tables_) {
      // `ibnetdiscover -p` knows a switch by its port's GUID, and a table by its node's.
      const auto& topology = found_.topology;
      if (topology && !topology->index_of(guid) && topology->index_of(table.saved.port_guid)) {
        table.saved.table.switch_guid = table.saved.port_guid;
      }
      found_.tables.push_back(std::move(table));
    }
    return std::move(found_);
  }

 private:
  /// A terminal's log may hold both kinds. False if the file holds neither.
  bool add_file(const std::string& name, std::string_view contents) try {
    const bool has_topology = formats::holds_topology(contents);
    const bool has_tables = formats::holds_forwarding_tables(contents);
    if (has_topology) {
      formats::TopologyFile file = formats::read_ibnetdiscover(contents);
      if (const auto warning = formats::encoding_warning(contents))
        file.warnings.push_back(*warning);
      add_topology(name, std::move(file));
    }
    if (has_tables) {
      for (auto& saved : formats::read_forwarding_tables(contents))
        add_table({name, std::move(saved)});
    }
    return has_topology || has_tables;
  } catch (const formats::FormatError& error) {
    throw std::runtime_error(name + ": " + error.what());
  }

  void add_topology(const std::string& name, formats::TopologyFile file) {
    if (found_.topology == file.topology) return;
    if (found_.topology) {
      throw Failure(fmt::format("{} and {} each hold a topology", found_.topology_file, name),
                    "import one subnet at a time, each with its own --fabric");
    }
    found_.topology = std::move(file.topology);
    found_.topology_file = name;
    for (const std::string& warning : file.warnings)
      found_.warnings.push_back(name + ": " + warning);
  }

  /// Of two tables for one switch, the later is kept unless only the earlier is whole.
  void add_table(ImportedFiles::Table table) {
    const auto [entry, is_first] = tables_.try_emplace(table.saved.table.switch_guid);
    ImportedFiles::Table& kept = entry->second;
    const bool conflicts = !is_first && kept.saved.table != table.saved.table;
    if (is_first || table.saved.damage.empty() || !kept.saved.damage.empty())
      std::swap(kept, table);
    if (!conflicts) return;
    found_.warnings.push_back(fmt::format(
        "{}: line {}: left out this table of '{}' for the one in {}, line {}", table.file,
        table.saved.line, table.saved.description, kept.file, kept.saved.line));
  }

  ImportedFiles found_;
  std::map<Guid, ImportedFiles::Table> tables_;
};

}  // namespace

ImportedFiles read_import_files(const std::vector<std::string>& paths) {
  Gatherer gatherer;
  for (const std::string& path : paths) gatherer.add_path(path);
  return std::move(gatherer).finish();
}

bool describes_fabric(const std::string& path) {
  const std::string contents = read_input(path);
  return formats::holds_topology(contents) || formats::holds_forwarding_tables(contents);
}

std::set<std::string> files_below(const std::string& directory) {
  std::set<std::string> files;
  for (fs::recursive_directory_iterator entry{directory}, end; entry != end; ++entry) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file()) {
      files.insert(entry->path());
    }
  }
  return files;
}

std::string passed_over(const std::string& directory, std::vector<std::string> files) {
  for (std::string& file : files) file = fs::path{file}.filename();
  return fmt::format("{}: passed over {} of other kinds: {}", directory,
                     counted(files.size(), "file"), listed(files, 4));
}

std::string read_input(const std::string& path) {
  return is_stream(path) ? contents_of_stream(path) : read_file(path);
}

std::string read_head(const std::string& path) {
  constexpr std::size_t kHead = 1 << 16;
  if (is_stream(path)) return contents_of_stream(path).substr(0, kHead);
  std::string head(kHead, '\0');
  const FileDescriptor file{::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  const ssize_t size = file ? ::read(file.get(), head.data(), head.size()) : -1;
  if (size < 0) throw std::system_error(errno, std::generic_category(), "cannot read " + path);
  head.resize(static_cast<std::size_t>(size));
  return head;
}

std::string input_name(const std::string& path) { return path == "-" ? "standard input" : path; }

}  // namespace weft::cli
