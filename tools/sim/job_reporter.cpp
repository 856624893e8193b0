#include "tools/sim/job_reporter.h"

#include <cstdlib>
#include <utility>

#include "runtime/clock.h"
#include "runtime/failure.h"

namespace weft::sim {

using Clock = std::chrono::steady_clock;

JobReporter::TemporaryFolder::TemporaryFolder() {
  const char* const parent = std::getenv("TMPDIR");
  std::string name = std::string{parent && *parent ? parent : "/tmp"} + "/weft-sim-XXXXXX";
  if (!mkdtemp(name.data())) {
    throw Failure("cannot create " + name + ": " + describe_errno(errno),
                  "set TMPDIR to a folder that you can write to");
  }
  path_ = name;
}

JobReporter::TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

JobReporter::JobReporter(Traffic traffic, wire::ServerAddress server, Clock::time_point epoch)
    : epoch_(epoch),
      traffic_(std::move(traffic)),
      records_(traffic_, now() - std::chrono::floor<Milliseconds>(Clock::now() - epoch)),
      sender_(std::move(server), spool_.path()),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void JobReporter::follow(Elapsed moment, Traffic::Layout layout) {
  const std::lock_guard lock{mutex_};
  changes_.emplace_back(moment, std::move(layout));
}

void JobReporter::run(const std::stop_token& stop) {
  const auto send = [this](std::vector<Record> records) {
    if (!records.empty()) sender_.send(std::move(records));
  };
  while (!stop.stop_requested()) {
    std::unique_lock lock{mutex_};
    auto changes = std::exchange(changes_, {});
    lock.unlock();
    for (auto& [moment, layout] : changes) {
      send(records_.advance_to(moment));
      traffic_.adopt(std::move(layout));
    }
    send(records_.advance_to(Clock::now() - epoch_));
    std::this_thread::sleep_for(kStep - (Clock::now() - epoch_) % kStep);
  }
  send(records_.finish(Clock::now() - epoch_));
}

}  // namespace weft::sim
