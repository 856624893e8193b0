#pragma once

#include <array>
#include <string>
#include <vector>

#include "tests/bench/accuracy/measurements.h"
#include "tests/bench/accuracy/truth.h"
#include "tests/bench/accuracy/weft_answer.h"

namespace weft::accuracy {

enum class Measure : std::uint8_t {
  kRoot,
  kRootBaseline,
  kCulprit,
  kCulpritBaseline,
  kPrecision,
  kRecall,
  kVerdict,
  kBlamed,
  kSlowedVerdict,
  kVictimsCulprit,
  kKind,
  kPrompt,
};

inline constexpr std::size_t kMeasureCount = 12;

struct Tally {
  unsigned hits = 0;
  unsigned of = 0;
};

struct Score {
  std::array<Tally, kMeasureCount> tallies{};

  const Tally& operator[](Measure measure) const { return tallies[std::size_t(measure)]; }
  /// Returns `hit`.
  bool count(Measure measure, bool hit);
  Score& operator+=(const Score& more);
};

struct Marks {
  Score score;
  std::vector<std::string> mistakes;
};

Marks mark(const Case& drawn, const Truth& truth, const Answer& answer, const Baselines& baselines);

}  // namespace weft::accuracy
