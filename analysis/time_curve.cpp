#include "analysis/time_curve.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

namespace weft::analysis {
namespace {

/// Another piece must take this much off the sum of squared relative errors: it must mend more
/// than the 5% by which repeated timings differ anyway.
constexpr double kPiecePenalty = 0.05 * 0.05;

std::vector<SizedTime> median_by_size(std::span<const SizedTime> measured) {
  std::map<double, std::vector<double>> by_size;
  for (const auto& [bytes, seconds] : measured) by_size[bytes].push_back(seconds);
  std::vector<SizedTime> points;
  for (auto& [bytes, times] : by_size) {
    std::ranges::sort(times);
    points.push_back({bytes, times[times.size() / 2]});
  }
  return points;
}

}  // namespace

TimeCurve::Piece TimeCurve::line_through(std::span<const SizedTime> points) {
  const auto mean = [&](auto value) {
    double sum = 0;
    double weights = 0;
    for (const SizedTime& point : points) {
      const double weight = 1 / (point.seconds * point.seconds);
      sum += weight * value(point);
      weights += weight;
    }
    return sum / weights;
  };
  const double bytes = mean([](SizedTime p) { return p.bytes; });
  const double seconds = mean([](SizedTime p) { return p.seconds; });
  const double spread = mean([&](SizedTime p) { return (p.bytes - bytes) * (p.bytes - bytes); });
  const double together =
      mean([&](SizedTime p) { return (p.bytes - bytes) * (p.seconds - seconds); });
  // Neither the start-up nor the time for a byte is negative.
  const double per_byte = spread > 0 ? std::clamp(together / spread, 0.0, seconds / bytes) : 0;
  return {points.front().bytes, points.back().bytes, seconds - per_byte * bytes, per_byte};
}

TimeCurve::TimeCurve(std::span<const SizedTime> measured) {
  const std::vector<SizedTime> points = median_by_size(measured);
  // For each count of points, the cheapest cover of that many, and where its last piece begins.
  std::vector<double> cost(points.size() + 1, std::numeric_limits<double>::infinity());
  std::vector<std::size_t> last_begins(points.size() + 1);
  cost[0] = 0;
  for (std::size_t end = 2; end <= points.size(); ++end) {
    for (std::size_t begin = 0; begin + 2 <= end; ++begin) {
      const std::span covered{&points[begin], end - begin};
      const Piece piece = line_through(covered);
      double total = cost[begin] + kPiecePenalty;
      for (const auto& [bytes, seconds] : covered)
        total += std::pow(piece.at(bytes) / seconds - 1, 2);
      if (total < cost[end]) {
        cost[end] = total;
        last_begins[end] = begin;
      }
    }
  }
  for (std::size_t end = points.size(); end > 0; end = last_begins[end])
    pieces_.push_back(line_through({&points[last_begins[end]], end - last_begins[end]}));
  std::ranges::reverse(pieces_);
}

double TimeCurve::seconds(double bytes) const {
  const auto piece = std::ranges::lower_bound(pieces_, bytes, {}, &Piece::largest);
  if (piece == pieces_.end()) return pieces_.back().at(bytes);
  if (piece == pieces_.begin() || bytes >= piece->smallest) return piece->at(bytes);
  // Nothing says where between two pieces the one gives way to the other.
  const Piece& before = *std::prev(piece);
  return std::lerp(before.at(before.largest), piece->at(piece->smallest),
                   (bytes - before.largest) / (piece->smallest - before.largest));
}

FitError FitError::of(std::vector<double> errors) {
  std::ranges::sort(errors);
  return {errors.at(errors.size() / 2), errors.back()};
}

std::optional<FitError> leave_one_out_error(std::span<const SizedTime> measured) {
  const std::vector<SizedTime> points = median_by_size(measured);
  if (points.size() < 3) return std::nullopt;
  std::vector<double> errors;
  for (const SizedTime& left_out : points) {
    std::vector<SizedTime> others = points;
    std::erase_if(others, [&](SizedTime point) { return point.bytes == left_out.bytes; });
    errors.push_back(std::abs(TimeCurve{others}.seconds(left_out.bytes) / left_out.seconds - 1));
  }
  return FitError::of(std::move(errors));
}

}  // namespace weft::analysis
