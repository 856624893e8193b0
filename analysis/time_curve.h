#pragma once

#include <optional>
#include <span>
#include <vector>

namespace weft::analysis {

struct SizedTime {
  double bytes = 0;
  double seconds = 0;  ///< Above zero.
};

/// Time against message size, in straight pieces: libraries change protocol with the size, and one
/// line can be wrong by half. Errors are weighed relative to the time.
class TimeCurve {
 public:
  /// Takes at least one point. Those of one size count as their median.
  explicit TimeCurve(std::span<const SizedTime> measured);

  double seconds(double bytes) const;
  std::size_t pieces() const { return pieces_.size(); }

 private:
  struct Piece {
    double smallest = 0;
    double largest = 0;
    double start_up = 0;
    double per_byte = 0;

    double at(double bytes) const { return start_up + per_byte * bytes; }
  };

  static Piece line_through(std::span<const SizedTime> points);

  std::vector<Piece> pieces_;  ///< By size.
};

/// As fractions of the measured time.
struct FitError {
  double typical = 0;  ///< The median.
  double worst = 0;

  static FitError of(std::vector<double> errors);
};

/// How well each size is predicted by a curve fitted to the others. It takes three sizes.
std::optional<FitError> leave_one_out_error(std::span<const SizedTime> measured);

}  // namespace weft::analysis
