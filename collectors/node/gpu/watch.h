#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <thread>

#include "collectors/node/host_watch.h"

namespace weft::node {

/// Reports each GPU's own counters, and the links between GPUs, to the jobs that use them. It has a
/// thread of its own, because the driver can block. A host without NVML costs a look each minute.
class GpuWatch {
 public:
  /// An empty `library` turns it off. `ship` is called on that thread.
  GpuWatch(std::string library, HostWatch::Settings settings,
           std::function<void(std::vector<Record>)> ship);

  /// The host's number for a GPU. Any thread may ask.
  std::optional<std::int32_t> number_of(const std::string& uuid) const;

 private:
  void run(const std::stop_token& stop);
  void watch(const std::stop_token& stop);

  std::string library_;
  HostWatch::Settings settings_;
  std::function<void(std::vector<Record>)> ship_;
  mutable std::mutex mutex_;
  std::map<std::string, std::int32_t> numbers_;
  std::jthread thread_;
};

}  // namespace weft::node
