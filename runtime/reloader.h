#pragma once

#include <functional>
#include <string>
#include <vector>

#include "runtime/file_descriptor.h"
#include "runtime/settings.h"

namespace weft {

/// Takes up changed settings at each SIGHUP: all that can change, or none if any is wrong. It sees
/// to `log_level` itself. For one thread; make it before starting any other, as it blocks the
/// signal.
class Reloader {
 public:
  /// `load` reads and checks the settings. Any but the `changeable` keys wait for a restart.
  Reloader(std::function<Settings()> load, std::vector<std::string> changeable);

  const Settings& at_start() const { return at_start_; }

  /// `take` is called at every reload, since the files that settings name may have changed.
  void add(std::function<void(const Settings&)> take) { takers_.push_back(std::move(take)); }

  /// Reloads if the signal has come since the last call. It logs how that went, and never throws.
  void poll();

 private:
  void reload();

  FileDescriptor signals_;
  std::function<Settings()> load_;
  std::vector<std::string> changeable_;
  std::vector<std::function<void(const Settings&)>> takers_;
  Settings at_start_;
  Settings latest_;
};

/// Throws Failure.
void apply_log_level(const Settings& settings);

}  // namespace weft
