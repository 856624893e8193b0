#include "storage/column.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <numeric>

namespace weft::storage {
namespace {

__extension__ using Wide = unsigned __int128;

/// Errors are packed in groups, so that a burst widens only its neighbours.
constexpr std::size_t kGroup = 16;
constexpr unsigned kRatioBits = 32;

/// With room to read or write a whole word at the last value.
using GroupBytes = std::array<char, (kGroup + 1) * sizeof(std::uint64_t)>;

/// The values are stored.
enum class Prediction : std::uint8_t { kLastStep, kSameStep, kMultiple };

struct Predictor {
  Prediction kind;
  std::uint64_t parameter;  ///< The first step, the usual step, or the ratio to the guide.

  /// Calls `work` with a function that predicts step I from the steps before it.
  template <typename Work>
  auto with(Steps steps, Steps guide, Work work) const {
    const std::uint64_t value = parameter;
    if (kind == Prediction::kSameStep) return work([=](std::size_t) { return value; });
    if (kind == Prediction::kLastStep) {
      return work([=](std::size_t i) { return i == 0 ? value : steps[i - 1]; });
    }
    return work([=](std::size_t i) {
      return static_cast<std::uint64_t>(Wide{guide[i]} * value >> kRatioBits);
    });
  }
};

/// Up to 56 bits lie within one word, wherever in a byte they begin. Wider ones take all 64.
unsigned width_for(std::uint64_t all_bits) {
  const auto width = static_cast<unsigned>(std::bit_width(all_bits));
  return width > 56 ? 64 : width;
}

std::size_t packed_size(std::size_t count, std::size_t width) { return (count * width + 7) / 8; }

/// Calls `visit(errors, width)` for each group.
template <typename Visit>
void for_each_group(Steps steps, Steps guide, Predictor predictor, Visit visit) {
  predictor.with(steps, guide, [&](auto predict) {
    std::array<std::uint64_t, kGroup> errors{};
    for (std::size_t first = 0; first < steps.size(); first += kGroup) {
      const std::size_t count = std::min(kGroup, steps.size() - first);
      std::uint64_t all_bits = 0;
      for (std::size_t i = 0; i < count; ++i) {
        errors[i] = zigzag(steps[first + i] - predict(first + i));
        all_bits |= errors[i];
      }
      visit(Steps{errors.data(), count}, width_for(all_bits));
    }
  });
}

Predictor best_predictor(Steps steps, Steps guide) {
  const auto sum = [](Steps all) { return std::reduce(all.begin(), all.end()); };
  Predictor best{};
  std::size_t fewest_bits = std::numeric_limits<std::size_t>::max();
  const auto consider = [&](Predictor predictor) {
    if (fewest_bits == 0) return;
    std::size_t bits = 0;
    for_each_group(steps, guide, predictor,
                   [&](Steps errors, unsigned width) { bits += errors.size() * width; });
    if (bits < fewest_bits) best = predictor;
    fewest_bits = std::min(bits, fewest_bits);
  };
  const std::uint64_t total = sum(steps);
  if (const std::uint64_t guide_total = sum(guide); guide_total > 0) {
    consider({Prediction::kMultiple,
              static_cast<std::uint64_t>((Wide{total} << kRatioBits) / guide_total)});
  }
  consider({Prediction::kSameStep, (total + steps.size() / 2) / steps.size()});
  consider({Prediction::kLastStep, steps[0]});
  return best;
}

unsigned read_width(VarintReader& in) {
  const std::uint64_t width = in.number();
  if (width > 56 && width != 64) throw CorruptData("a group's width is absurd");
  return static_cast<unsigned>(width);
}

}  // namespace

void write_column(VarintWriter& out, Steps steps, Steps guide) {
  if (steps.empty()) return;
  const Predictor predictor = best_predictor(steps, guide);
  out.number(std::uint64_t(predictor.kind));
  out.number(predictor.parameter);
  for_each_group(steps, guide, predictor, [&](Steps errors, unsigned width) {
    GroupBytes bytes{};
    Wide waiting = 0;
    unsigned waiting_bits = 0;
    char* next = bytes.data();
    for (const std::uint64_t error : errors) {
      waiting |= Wide{error} << waiting_bits;
      waiting_bits += width;
      std::memcpy(next, &waiting, sizeof error);
      if (waiting_bits < 64) continue;
      next += sizeof error;
      waiting >>= 64;
      waiting_bits -= 64;
    }
    std::memcpy(next, &waiting, sizeof(std::uint64_t));
    out.number(width);
    out.append({bytes.data(), packed_size(errors.size(), width)});
  });
}

void read_column(VarintReader& in, std::size_t count, std::span<std::uint64_t> steps, Steps guide) {
  if (count == 0) return;
  const std::uint64_t kind = in.number();
  const Prediction last_possible =
      guide.size() < steps.size() ? Prediction::kSameStep : Prediction::kMultiple;
  if (kind > std::uint64_t(last_possible)) throw CorruptData("a column's prediction is unknown");
  Predictor{static_cast<Prediction>(kind), in.number()}.with(steps, guide, [&](auto predict) {
    GroupBytes padded{};
    for (std::size_t first = 0; first < count; first += kGroup) {
      const unsigned width = read_width(in);
      const std::string_view group = in.take(packed_size(std::min(kGroup, count - first), width));
      const char* bytes = group.data();
      if (in.bytes_left() < sizeof(std::uint64_t)) {
        group.copy(padded.data(), padded.size());
        bytes = padded.data();
      }
      const auto mask = static_cast<std::uint64_t>((Wide{1} << width) - 1);
      const std::size_t end = std::min(first + kGroup, steps.size());
      for (std::size_t i = first, bit = 0; i < end; ++i, bit += width) {
        std::uint64_t word = 0;
        std::memcpy(&word, bytes + bit / 8, sizeof word);
        steps[i] = predict(i) + unzigzag(word >> bit % 8 & mask);
      }
    }
  });
}

}  // namespace weft::storage
