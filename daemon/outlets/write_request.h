#pragma once

#include <functional>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/time.h"
#include "web/metrics/series_sink.h"

namespace weft::daemon {

/// The body of one request of Prometheus's remote write 1.0: protobuf, under Snappy.
struct WriteRequest {
  std::string body;
  std::size_t samples = 0;
};

/// Turns round after round of series into requests. For one thread.
class WriteEncoder : public web::SeriesSink {
 public:
  /// `common` labels go on each series that has none of that name. They must sort after `__name__`.
  WriteEncoder(std::map<std::string, std::string> common, std::function<void(WriteRequest)> emit)
      : common_(std::move(common)), emit_(std::move(emit)) {}

  /// `write` gives this sink one moment's series. Those that the last round had and this one lacks
  /// are marked stale, or a job would seem to run on for five minutes.
  void round(Time at, const std::function<void(web::SeriesSink&)>& write);

  LabelSet encode(std::span<const Tag> tags) override;
  void begin(std::string_view name, Type type, std::string_view help) override;
  void put(LabelSet labels, double value) override;

 private:
  struct Round {
    std::unordered_map<std::string, LabelSet> numbers;  ///< Of each encoded set of labels.
    std::vector<const std::string*> label_sets;         ///< Its keys, by number.
    std::map<std::string, std::vector<LabelSet>> families;
  };

  void append(const std::string& labels, double value);
  void mark_stale(const Round& before);
  void flush();

  std::map<std::string, std::string> common_;
  std::function<void(WriteRequest)> emit_;
  Round round_;
  Time at_;
  std::string name_label_;  ///< This and the next are the current family's.
  std::vector<LabelSet>* members_ = nullptr;
  std::string sample_;
  std::string message_;
  std::size_t samples_ = 0;
};

}  // namespace weft::daemon
