#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cli/command.h"
#include "cli/gpu_trials.h"
#include "cli/terminal.h"
#include "collectors/node/gpu/nvml.h"
#include "runtime/failure.h"

namespace weft::cli {
namespace {

/// Of the installation or the build that this program is part of.
std::string library_path(const std::string& name) {
  const auto programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  for (const char* folder : {WEFT_INSTALLED_LIBRARY_FOLDER, "../lib"}) {
    const auto path = (programs / folder / name).lexically_normal();
    if (exists(path)) return path.string();
  }
  throw Unavailable(name + " is not installed");
}

void expect(std::string_view what, std::uint64_t found, std::uint64_t expected) {
  if (found != expected)
    throw std::runtime_error(fmt::format("{}: {} counted and {} expected", what, found, expected));
}

std::string check_nvml() {
  const node::Nvml nvml{"libnvidia-ml.so.1"};
  if (nvml.devices().empty()) throw Unavailable("NVML shows no GPU");
  const gpu::Device& first = nvml.devices()[0];
  const auto counters = nvml.counters(first.key);
  const bool has_rate = nvml.pcie_rates(first.key).has_value();
  return fmt::format("{} ({}), {}; NVLink bytes {}; PCIe bytes {}",
                     counted(nvml.devices().size(), "GPU"), first.model,
                     counted(nvml.links().size(), "link"),
                     counters.nvlink_sent ? "counted" : "unknown",
                     counters.pcie_sent ? "counted"
                     : has_rate         ? "estimated"
                                        : "unknown");
}

std::string check_plugin() {
  const gpu::Activity counted = try_all_reduce(library_path("libnccl-profiler-weft.so"));
  if (counted.members.empty())
    throw std::runtime_error("NCCL did not load the plugin, which needs release 2.27 or later");
  gpu::Tally calls;
  std::uint64_t timings = 0;
  for (const gpu::Calls& row : counted.calls) {
    if (row.key.stage == gpu::Stage::kScheduled) calls += row.tally;
    timings += row.timings;
  }
  gpu::Tally network;
  for (const gpu::NetworkBytes& row : counted.network) network += row.tally;
  // On a ring of two, each rank sends as much as its buffer holds.
  expect("all-reduces", calls.count, 2 * kTrialRepeats);
  expect("their bytes", calls.bytes, 2 * kTrialRepeats * kTrialBytes);
  expect("network bytes", network.bytes, calls.bytes);
  if (timings == 0) throw std::runtime_error("no kernel was timed");
  return "calls, network bytes and kernel times are all counted";
}

std::string check_cupti() {
  gpu::Tally uploads;
  gpu::Tally downloads;
  std::uint64_t placed = 0;
  for (const gpu::Transfers& row : try_copies(library_path("libweft-cupti.so")).transfers) {
    (row.key.from == gpu::kHostMemory ? uploads : downloads) += row.tally;
    if (row.key.object.size == kTrialBytes && !row.key.site.function.empty())
      placed += row.tally.count;
  }
  expect("bytes copied to the GPU", uploads.bytes, kTrialRepeats * kTrialBytes);
  expect("bytes copied from the GPU", downloads.bytes, kTrialRepeats * kTrialBytes);
  expect("copies with a call site and an object", placed, uploads.count + downloads.count);
  return "copies are counted, with their call sites and objects";
}

Json outcome_of(const char* name, std::string (*check)()) {
  const auto outcome = [&](const char* result, const std::string& detail) {
    return Json::object({{"check", name}, {"result", result}, {"detail", detail}});
  };
  try {
    return outcome("passed", check());
  } catch (const Unavailable& cause) {
    return outcome("skipped", cause.what());
  } catch (const std::runtime_error& cause) {
    return outcome("failed", cause.what());
  }
}

int run_selftest(const Call& call) {
  // NVML comes last, so that the others fork a process that has never reached the driver.
  const std::vector checks{outcome_of("nccl_plugin", check_plugin),
                           outcome_of("cupti", check_cupti), outcome_of("nvml", check_nvml)};
  if (call.json) {
    print_json(Json::object({{"checks", checks}}));
  } else {
    Table table;
    for (const Json& check : checks)
      table.add({check["check"].text(), check["result"].text(), check["detail"].text()});
    table.print();
  }
  const auto any = [&](std::string_view result) {
    return std::ranges::any_of(checks,
                               [&](const Json& check) { return check["result"].text() == result; });
  };
  if (any("failed")) return kNotFine;
  return any("passed") ? kFine : kCannotTell;
}

}  // namespace

Command gpu_selftest_command() {
  return {.name = "selftest",
          .summary = "Check the NCCL plugin, the CUPTI agent and NVML on this host's GPUs",
          .details =
              "It runs small programs of known traffic, and needs one GPU and no server. It exits "
              "with 1 if a check fails, and with 3 if none could run.",
          .examples = {"srun --gpus 1 weft gpu selftest"},
          .run = run_selftest,
          .status_on_failure = kCannotTell,
          .takes_fabric = false};
}

}  // namespace weft::cli
