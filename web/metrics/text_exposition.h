#pragma once

#include <string>
#include <vector>

#include "web/metrics/series_sink.h"

namespace weft::web {

/// Prometheus's text format, version 0.0.4.
class TextExposition : public SeriesSink {
 public:
  /// Guess generously: room that is never written to costs nothing, and growing means copying.
  explicit TextExposition(std::size_t expected_bytes);

  LabelSet encode(std::span<const Tag> tags) override;
  void begin(std::string_view name, Type type, std::string_view help) override;
  void put(LabelSet labels, double value) override;

  std::string finish() { return std::move(text_); }

 private:
  std::vector<std::string> label_sets_;  ///< Each with its braces and the space after them.
  std::string name_;
  std::string unwritten_heading_;
  std::string text_;
};

}  // namespace weft::web
