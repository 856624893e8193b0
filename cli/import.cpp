#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cli/import_files.h"
#include "cli/importer.h"
#include "cli/terminal.h"

namespace weft::cli {

// Each is in cli/import_KIND.cpp.
Importer jobs_importer();
Importer profiles_importer();
Importer gpu_importer();

namespace {

/// Hands each file to an importer that recognises it.
class Sorter {
 public:
  void add(const std::string& path) {
    if (path == "-" || !std::filesystem::is_directory(path)) {
      if (!claim(path)) unclaimed_.push_back(path);
      return;
    }
    const std::set<std::string> files = files_below(path);
    std::vector<std::string> others;
    for (const std::string& file : files) {
      if (!claim(file)) others.push_back(file);
    }
    if (others.size() == files.size() || std::ranges::any_of(others, describes_fabric)) {
      unclaimed_.push_back(path);
    } else if (!others.empty()) {
      warn(passed_over(path, others));
    }
  }

  void run(const Call& call) const {
    if (!unclaimed_.empty()) import_fabric(call, unclaimed_);
    for (const auto& [importer, paths] : piles_) {
      if (!paths.empty()) importer.run(call, paths);
    }
  }

 private:
  struct Pile {
    Importer importer;
    std::vector<std::string> paths;
  };

  bool claim(const std::string& path) {
    const std::string head = read_head(path);
    // Jobs are tried last: a batch job's log of another kind may begin with its own record.
    const auto pile = std::find_if(piles_.rbegin(), piles_.rend(), [&](const Pile& one) {
      return one.importer.recognises(path, head);
    });
    if (pile != piles_.rend()) pile->paths.push_back(path);
    return pile != piles_.rend();
  }

  /// Jobs come first, so that what belongs to a job finds it.
  std::vector<Pile> piles_{
      {jobs_importer()},
      {profiles_importer()},
      {gpu_importer()},
  };
  std::vector<std::string> unclaimed_;
};

}  // namespace

Command import_command() {
  return {.name = "import",
          .summary = "Load a fabric or jobs from other tools' saved output",
          .details =
              "It recognises what ibnetdiscover, dump_fts, ibroute, sacct, squeue, scontrol, "
              "slurmrestd and qstat print, and with --job the files of NCCL, nccl-tests, PyTorch, "
              "Nsight Systems, Snoopie and nvidia-smi topo. Without --fabric, a fabric is called "
              "'imported'.",
          .examples = {"weft import --fabric lab lab.topo routes/",
                       "ibnetdiscover | weft import --dry-run -",
                       "sacct --allusers --allocations --duplicates --starttime 2026-01-01 --json "
                       "| weft import -"},
          .options = {{.name = "files",
                       .value = "FILE",
                       .help = "Files, directories, or - for standard input",
                       .required = true,
                       .many = true},
                      {"--job", "ID", "The job that a profile belongs to; of many jobs, only this"},
                      {"--cluster", "NAME", "The cluster of jobs whose file does not name one"},
                      {"--dry-run", "", "Only read them, which needs no server"}},
          .run = [](const Call& call) {
            Sorter sorter;
            for (const std::string& path : call.texts("files")) sorter.add(path);
            sorter.run(call);
            return kFine;
          }};
}

}  // namespace weft::cli
