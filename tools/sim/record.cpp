#include "tools/sim/record.h"

#include <fmt/core.h>

#include "runtime/clock.h"
#include "runtime/failure.h"
#include "runtime/files.h"
#include "tools/sim/recorder.h"
#include "wire/codec.h"
#include "wire/delivery.h"

namespace weft::sim {
namespace {

using namespace std::chrono_literals;
using Sink = std::function<void(const Batch&)>;

Time start_of(const RecordSettings& settings) {
  const auto duration = std::chrono::ceil<Milliseconds>(settings.duration);
  const auto start = settings.start ? parse_time(*settings.start) : now() - duration;
  if (!start || *start < Time{} || *start + duration > kLatestTime) {
    throw Failure("the recording does not lie between the years 1970 and 9999",
                  "give --start in Unix seconds or like 2026-01-31T12:00:00Z");
  }
  return *start;
}

Sink into_folder(const std::filesystem::path& folder) {
  auto spool = std::make_shared<wire::Spool>(folder, UINT64_MAX);
  return [spool](const Batch& batch) { spool->append(batch.records); };
}

/// It waits for each batch to be committed, so virtual time runs as fast as weftd can follow.
Sink to_server(const wire::ServerAddress& server) {
  auto client = std::make_shared<wire::HttpClient>(server);
  return [client](const Batch& batch) {
    const auto deadline = std::chrono::steady_clock::now() + 2min;
    const auto attempt =
        wire::post_batch(*client, wire::encode(batch), wire::Urgency::kLive, deadline);
    if (attempt.outcome != wire::Attempt::Outcome::kTaken)
      throw std::runtime_error(attempt.obstacle.value_or("weftd could not read a batch"));
  };
}

}  // namespace

void record(const Settings& settings, const RecordSettings& recording) {
  if (recording.interval % kStep != Elapsed{}) {
    throw Failure("--interval is not a multiple of 100ms", "give one such as 1s");
  }
  if (!is_fabric_name(recording.fabric)) {
    throw Failure("--fabric is not a fabric's name", "use " + std::string{kFabricNameRule});
  }
  const Time start = start_of(recording);
  Recorder recorder{build_fabric(settings.fabric),
                    load_scenario(settings),
                    {recording.fabric, start, recording.interval, settings.timing.manager_delay}};
  const Sink send = recording.output ? into_folder(*recording.output) : to_server(settings.server);
  Batch batch{.sender = wire::new_sender_id()};
  const auto sweeps = recording.duration / recording.interval + 1;
  for (std::int64_t sweep = 0; sweep <= sweeps; ++sweep) {
    ++batch.sequence;
    batch.records = sweep < sweeps ? recorder.next_sweep() : recorder.finish();
    if (!batch.records.empty()) send(batch);
  }
  fmt::print("Recorded {} sweeps of the fabric {}, from {}.\n", sweeps, recording.fabric,
             to_rfc3339(start));
}

}  // namespace weft::sim
