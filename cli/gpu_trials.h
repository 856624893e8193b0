#pragma once

#include <cstdint>
#include <string>

#include "model/gpu/activity.h"

// Small CUDA programs of known traffic, for `weft gpu selftest`. Each runs in forked processes
// under a real agent, and gives what the agent counted. They throw Unavailable if a library or a
// GPU is absent, and std::runtime_error if a call fails.

namespace weft::cli {

inline constexpr std::uint64_t kTrialBytes = 8 << 20;
inline constexpr std::uint64_t kTrialRepeats = 5;

/// Two ranks that NCCL takes for two hosts all-reduce kTrialBytes, kTrialRepeats times.
gpu::Activity try_all_reduce(const std::string& plugin);

/// Copies kTrialBytes to a GPU and back, kTrialRepeats times.
gpu::Activity try_copies(const std::string& agent);

}  // namespace weft::cli
