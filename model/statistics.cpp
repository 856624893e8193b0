#include "model/statistics.h"

#include <algorithm>
#include <bit>

namespace weft {
namespace {

/// A value's bin is its exponent as a float, and the first 8 bits of its mantissa.
constexpr int kDroppedBits = 15;
constexpr std::size_t kBins = std::size_t{1} << (31 - kDroppedBits);

}  // namespace

void Summary::add(std::span<const Stretch> stretches) {
  for (const Stretch& stretch : stretches) {
    seconds_ += stretch.covered_seconds();
    total_ += stretch.covered_seconds() * stretch.mean;
    peak_ = std::max(peak_, stretch.peak);
  }
  if (seconds_ > 0) sum_of_means_ = total_ / seconds_;
}

void Summary::join(const Summary& others) {
  seconds_ += others.seconds_;
  total_ += others.total_;
  sum_of_means_ += others.sum_of_means_;
  peak_ = std::max(peak_, others.peak_);
}

Distribution::Distribution() : bins_(kBins) {}

void Distribution::add(std::span<const Stretch> stretches) {
  for (const Stretch& stretch : stretches) {
    const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(stretch.mean));
    Bin& bin = bins_[(bits >> kDroppedBits) % kBins];
    bin.seconds += stretch.covered_seconds();
    bin.highest = std::max(bin.highest, stretch.mean);
  }
}

std::optional<double> Distribution::quantile(double fraction) const {
  double all = 0;
  for (const Bin& bin : bins_) all += bin.seconds;
  double below = 0;
  for (const Bin& bin : bins_) {
    below += bin.seconds;
    if (bin.seconds > 0 && below >= fraction * all) return bin.highest;
  }
  return std::nullopt;
}

}  // namespace weft
