#include "web/metrics/text_exposition.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <array>
#include <charconv>
#include <cmath>
#include <memory>

namespace weft::web {

TextExposition::TextExposition(std::size_t expected_bytes) {
  text_.reserve(expected_bytes);
  // Faulting a large page of text in 4 kB at a time takes as long as writing it. Only advice.
  constexpr std::size_t kHugePage = 2 << 20;
  void* start = text_.data();
  if (std::align(kHugePage, kHugePage, start, expected_bytes) != nullptr)
    ::madvise(start, expected_bytes - expected_bytes % kHugePage, MADV_HUGEPAGE);
}

SeriesSink::LabelSet TextExposition::encode(std::span<const Tag> tags) {
  std::string& out = label_sets_.emplace_back();
  for (const auto& [name, value] : tags) {
    if (value.empty()) continue;
    out += out.empty() ? '{' : ',';
    out.append(name).append("=\"");
    for (const char c : value) {
      if (c == '\\' || c == '"' || c == '\n') out += '\\';
      out += c == '\n' ? 'n' : c;
    }
    out += '"';
  }
  out += out.empty() ? " " : "} ";
  return static_cast<LabelSet>(label_sets_.size() - 1);
}

void TextExposition::begin(std::string_view name, Type type, std::string_view help) {
  name_ = name;
  unwritten_heading_ = fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help,
                                   type == Type::kGauge ? "gauge" : "counter");
}

void TextExposition::put(LabelSet labels, double value) {
  if (!unwritten_heading_.empty()) text_ += std::exchange(unwritten_heading_, {});
  std::array<char, 32> digits;
  char* const limit = &digits.back();
  const bool whole = std::abs(value) < 1e18 && value == std::trunc(value);
  char* end = whole ? std::to_chars(digits.data(), limit, static_cast<std::int64_t>(value)).ptr
                    : std::to_chars(digits.data(), limit, value).ptr;
  *end++ = '\n';
  text_.append(name_)
      .append(label_sets_[static_cast<std::size_t>(labels)])
      .append(digits.data(), static_cast<std::size_t>(end - digits.data()));
}

}  // namespace weft::web
