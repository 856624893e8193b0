#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

namespace weft::web {

/// Takes one moment's series, family by family, and encodes them as they come: a million of them
/// take seconds and most of a gigabyte in a prometheus-cpp Registry. For one thread.
class SeriesSink {
 public:
  /// A label's name and value. One with an empty value is left out, as Prometheus would.
  using Tag = std::pair<std::string_view, std::string_view>;
  using Tags = std::initializer_list<Tag>;
  /// Labels that were encoded once, for many families.
  enum class LabelSet : std::uint32_t {};
  enum class Type : std::uint8_t { kGauge, kCounter };

  virtual ~SeriesSink() = default;

  virtual LabelSet encode(std::span<const Tag> tags) = 0;
  /// Each family comes once. One that gets no series leaves no trace.
  virtual void begin(std::string_view name, Type type, std::string_view help) = 0;
  virtual void put(LabelSet labels, double value) = 0;

  LabelSet labels(Tags tags) { return encode({tags.begin(), tags.size()}); }
  void gauges(std::string_view name, std::string_view help) { begin(name, Type::kGauge, help); }
  void counters(std::string_view name, std::string_view help) { begin(name, Type::kCounter, help); }

  /// Any kind of number. An unknown one gives no series.
  template <typename Number>
  void add(LabelSet set, const Number& value) {
    if constexpr (requires { value.has_value(); }) {
      if (value) add(set, *value);
    } else {
      put(set, static_cast<double>(value));
    }
  }
};

}  // namespace weft::web
