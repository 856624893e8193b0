#pragma once

#include <sys/types.h>

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "collectors/node/gpu/nvml_interface.h"
#include "model/gpu/activity.h"

namespace weft::node {

/// NVIDIA's management library, loaded at run time. It only reads. For one thread at a time.
class Nvml {
 public:
  /// Running totals. Those that the GPU lacks are empty.
  struct Counters {
    std::optional<std::uint64_t> nvlink_sent;
    std::optional<std::uint64_t> nvlink_received;
    std::optional<std::uint64_t> nvlink_errors;
    std::optional<std::uint64_t> pcie_sent;
    std::optional<std::uint64_t> pcie_received;
    std::optional<std::uint64_t> pcie_errors;
  };

  /// In bytes a second.
  struct PcieRates {
    double sent = 0;
    double received = 0;
  };

  /// Throws Unavailable if the library or its driver is absent.
  explicit Nvml(const std::string& library);
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;
  ~Nvml();

  /// Each with its number, UUID and model.
  const std::vector<gpu::Device>& devices() const { return devices_; }
  std::vector<gpu::Link> links() const;

  Counters counters(gpu::Memory gpu) const;
  /// It watches the GPU for 20 ms, or for twice that.
  std::optional<PcieRates> pcie_rates(gpu::Memory gpu) const;
  std::vector<pid_t> processes(gpu::Memory gpu) const;

 private:
  template <typename... Arguments>
  bool call(const char* function, Arguments... arguments) const;
  bool read(gpu::Memory gpu, std::span<nvml::Field> fields) const;
  std::optional<std::uint64_t> errors_by_link(gpu::Memory gpu) const;
  std::optional<std::string> path_by_pcie(gpu::Memory a, gpu::Memory b) const;

  void* library_;
  std::vector<nvml::Device> handles_;  ///< By number; null for a GPU that cannot be reached.
  std::vector<gpu::Device> devices_;
};

}  // namespace weft::node
