#include "daemon/outlets/write_request.h"

#include <snappy.h>

#include <algorithm>
#include <bit>
#include <protozero/pbf_writer.hpp>

namespace weft::daemon {
namespace {

constexpr std::size_t kSamplesPerRequest = 5000;
constexpr std::uint64_t kStaleMarker = 0x7ff0000000000002;  // One particular NaN.

// Field numbers, from Prometheus's remote.proto and types.proto.
constexpr protozero::pbf_tag_type kRequestSeries = 1;
constexpr protozero::pbf_tag_type kSeriesLabels = 1;
constexpr protozero::pbf_tag_type kSeriesSamples = 2;
constexpr protozero::pbf_tag_type kLabelName = 1;
constexpr protozero::pbf_tag_type kLabelValue = 2;
constexpr protozero::pbf_tag_type kSampleValue = 1;
constexpr protozero::pbf_tag_type kSampleTime = 2;

void append_label(std::string& fields, std::string_view name, std::string_view value) {
  protozero::pbf_writer series{fields};
  protozero::pbf_writer label{series, kSeriesLabels};
  label.add_string(kLabelName, name.data(), name.size());
  label.add_string(kLabelValue, value.data(), value.size());
}

}  // namespace

void WriteEncoder::round(Time at, const std::function<void(web::SeriesSink&)>& write) {
  const Round before = std::exchange(round_, {});
  at_ = at;
  write(*this);
  mark_stale(before);
  flush();
}

web::SeriesSink::LabelSet WriteEncoder::encode(std::span<const Tag> tags) {
  std::vector<Tag> all{tags.begin(), tags.end()};
  std::erase_if(all, [](const Tag& tag) { return tag.second.empty(); });
  for (const auto& [name, value] : common_) {
    if (!value.empty() && std::ranges::count(all, name, &Tag::first) == 0)
      all.emplace_back(name, value);
  }
  std::ranges::sort(all);
  std::string fields;
  for (const auto& [name, value] : all) append_label(fields, name, value);
  const auto [entry, is_new] = round_.numbers.try_emplace(
      std::move(fields), static_cast<LabelSet>(round_.label_sets.size()));
  if (is_new) round_.label_sets.push_back(&entry->first);
  return entry->second;
}

void WriteEncoder::begin(std::string_view name, Type /*type*/, std::string_view /*help*/) {
  members_ = &round_.families[std::string{name}];
  name_label_.clear();
  append_label(name_label_, "__name__", name);
}

void WriteEncoder::put(LabelSet labels, double value) {
  members_->push_back(labels);
  append(*round_.label_sets[std::size_t(labels)], value);
}

void WriteEncoder::append(const std::string& labels, double value) {
  sample_.clear();
  {
    protozero::pbf_writer series{sample_};
    protozero::pbf_writer sample{series, kSeriesSamples};
    sample.add_double(kSampleValue, value);
    sample.add_int64(kSampleTime, unix_ms(at_));
  }
  // A message is its fields one after another, so the labels need not be encoded again.
  protozero::pbf_writer{message_}.add_bytes_vectored(kRequestSeries, name_label_, labels, sample_);
  if (++samples_ == kSamplesPerRequest) flush();
}

void WriteEncoder::mark_stale(const Round& before) {
  const std::size_t gone = round_.label_sets.size();
  std::vector<std::size_t> renumbered(before.label_sets.size(), gone);
  for (const auto& [fields, number] : before.numbers) {
    if (const auto found = round_.numbers.find(fields); found != round_.numbers.end())
      renumbered[std::size_t(number)] = std::size_t(found->second);
  }
  for (const auto& [name, members] : before.families) {
    if (members.empty()) continue;
    begin(name, {}, {});
    std::vector<bool> present(gone + 1);
    for (const LabelSet labels : *members_) present[std::size_t(labels)] = true;
    for (const LabelSet labels : members) {
      if (!present[renumbered[std::size_t(labels)]])
        append(*before.label_sets[std::size_t(labels)], std::bit_cast<double>(kStaleMarker));
    }
  }
}

void WriteEncoder::flush() {
  if (samples_ == 0) return;
  WriteRequest request{.samples = std::exchange(samples_, 0)};
  snappy::Compress(message_.data(), message_.size(), &request.body);
  request.body.shrink_to_fit();
  message_.clear();
  emit_(std::move(request));
}

}  // namespace weft::daemon
