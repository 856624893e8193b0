#include "runtime/reloader.h"

#include <fmt/format.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "runtime/log.h"

namespace weft {
namespace {

FileDescriptor catch_hangups() {
  sigset_t hangup;
  sigemptyset(&hangup);
  sigaddset(&hangup, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &hangup, nullptr);
  FileDescriptor signals{::signalfd(-1, &hangup, SFD_CLOEXEC | SFD_NONBLOCK)};
  if (!signals) throw std::system_error(errno, std::generic_category(), "cannot catch signals");
  return signals;
}

}  // namespace

void apply_log_level(const Settings& settings) {
  const std::vector<std::string> in_order{"debug", "info", "warning", "error"};
  const std::string name = settings.choice("log_level", in_order).value_or("info");
  log::set_level(static_cast<log::Level>(std::ranges::find(in_order, name) - in_order.begin()));
}

Reloader::Reloader(std::function<Settings()> load, std::vector<std::string> changeable)
    : signals_(catch_hangups()),
      load_(std::move(load)),
      changeable_(std::move(changeable)),
      takers_{apply_log_level},
      at_start_(load_()),
      latest_(at_start_) {
  changeable_.emplace_back("log_level");
  apply_log_level(at_start_);
}

void Reloader::poll() try {
  signalfd_siginfo signal{};
  if (::read(signals_.get(), &signal, sizeof signal) > 0) reload();
} catch (const std::exception& error) {
  log::error("cannot reload the settings: {}", error.what());
}

void Reloader::reload() {
  Settings fresh = load_();
  for (const auto& take : takers_) take(fresh);

  const auto can_change = [&](const auto& key) { return std::ranges::count(changeable_, key) > 0; };
  std::vector<std::string> changed = fresh.differences(latest_);
  std::erase_if(changed, std::not_fn(can_change));
  std::vector<std::string> waiting = fresh.differences(at_start_);
  std::erase_if(waiting, can_change);
  latest_ = std::move(fresh);
  if (!waiting.empty()) log::warning("only a restart will change {}", fmt::join(waiting, ", "));
  log::info("reloaded the settings{}{}",
            changed.empty() ? "" : "; changed: ", fmt::join(changed, ", "));
}

}  // namespace weft
