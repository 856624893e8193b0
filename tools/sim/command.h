#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/file_descriptor.h"

namespace weft::sim {

/// The command that runs on the simulated fabric. Make it before starting any thread: it takes
/// over this process's signals, and adopts the command's orphans.
class Command {
 public:
  /// Starts it, with `variables` added to the environment. Throws Failure if it cannot be run.
  Command(std::vector<std::string> words, const std::map<std::string, std::string>& variables);
  /// Ends whatever is left of it and its descendants.
  ~Command();

  /// Readable when there is something for check() to do.
  int fd() const { return signals_.get(); }
  /// Passes signals on. Once the command has ended, returns its status as a shell would.
  std::optional<int> check();

 private:
  FileDescriptor signals_;
  pid_t pid_ = 0;
};

}  // namespace weft::sim
