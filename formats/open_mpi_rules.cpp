#include "formats/open_mpi_rules.h"

#include <fmt/core.h>

#include <map>
#include <utility>

namespace weft::formats {
namespace {

constexpr int kBroadcastId = 7;

/// As `ompi_info --param coll tuned --level 9` lists them.
std::optional<int> algorithm_id(const BroadcastMethod& method) {
  using enum BroadcastAlgorithm;
  switch (method.algorithm) {
    case kLibrary:
      return 0;
    case kChain:
    case kPipelinedChain:
      return 3;
    case kKnomial:
      // A rule cannot set the radix: there is the binomial tree, and a k-nomial one of 4.
      if (method.radix == 2) return 6;
      return method.radix == 4 ? std::optional{7} : std::nullopt;
    case kScatterAllgather:
      return 9;
    default:
      return std::nullopt;
  }
}

std::string communicator(std::uint32_t ranks,
                         const std::map<std::uint64_t, BroadcastMethod>& from) {
  std::string lines;
  std::size_t count = 0;
  std::optional<BroadcastMethod> before;
  for (const auto& [bytes, method] : from) {
    if (method == std::exchange(before, method)) continue;
    lines += fmt::format("{} {} 0 {} # {}\n", bytes, algorithm_id(method).value(), method.chunk,
                         to_string(method.algorithm));
    ++count;
  }
  return fmt::format("{} # from this many ranks on\n{} # rules\n{}", ranks, count, lines);
}

}  // namespace

bool open_mpi_has(const BroadcastMethod& method) { return algorithm_id(method).has_value(); }

std::string write_open_mpi_rules(std::uint32_t ranks, std::span<const BroadcastRule> rules) {
  // Each line holds up to the next, and Open MPI ignores a list that does not begin at 0 bytes.
  const std::map<std::uint64_t, BroadcastMethod> left_alone{{0, {}}};
  auto chosen = left_alone;
  for (const BroadcastRule& rule : rules) {
    chosen[rule.smallest] = rule.method;
    chosen[rule.largest + 1] = {};
  }
  return fmt::format(
      "# Written by weft advise. A rule is: from bytes, algorithm, fan-out, segment bytes.\n"
      "1 # collective\n{} # MPI_Bcast\n3 # communicator sizes\n{}{}{}",
      kBroadcastId, communicator(1, left_alone), communicator(ranks, chosen),
      communicator(ranks + 1, left_alone));
}

}  // namespace weft::formats
