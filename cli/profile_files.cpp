#include "cli/profile_files.h"

#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "cli/import_files.h"
#include "cli/terminal.h"
#include "collectors/segment/reader/profile.h"
#include "runtime/failure.h"

namespace weft::cli {
namespace {

namespace fs = std::filesystem;

std::set<std::string> files_in(const std::vector<std::string>& paths) {
  std::set<std::string> files;
  for (const std::string& path : paths) {
    if (!fs::is_directory(path)) {
      files.insert(path);
      continue;
    }
    for (const auto& entry : fs::directory_iterator{path}) {
      if (entry.path().extension() == ".weft" && entry.is_regular_file())
        files.insert(entry.path());
    }
  }
  return files;
}

}  // namespace

std::vector<NodeReport> read_profiles(const std::vector<std::string>& paths) {
  constexpr std::size_t kMostWarnings = 10;
  reader::Profile profile;
  std::vector<std::string> troubles;
  for (const std::string& file : files_in(paths)) {
    try {
      const std::string trouble = profile.add(read_input(file));
      if (!trouble.empty()) troubles.push_back(fmt::format("{}: {}", file, trouble));
    } catch (const std::system_error& error) {
      troubles.emplace_back(error.what());
    } catch (const std::runtime_error& error) {
      troubles.push_back(fmt::format("{} is no rank's profile: {}", file, error.what()));
    }
  }
  std::vector<NodeReport> reports = std::move(profile).finish();
  if (reports.empty()) {
    throw Failure(
        troubles.empty() ? listed(paths) + " holds no profile" : troubles.front(),
        "give the directory that WEFT_OUTPUT named for an MPI program under libweft-mpi.so");
  }
  for (std::size_t i = 0; i < std::min(troubles.size(), kMostWarnings); ++i) warn(troubles[i]);
  if (troubles.size() > kMostWarnings)
    warn(counted(troubles.size() - kMostWarnings, "more file") + " had faults");
  return reports;
}

}  // namespace weft::cli
