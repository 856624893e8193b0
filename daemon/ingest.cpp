#include "daemon/ingest.h"

#include <algorithm>

#include "runtime/clock.h"
#include "web/http.h"
#include "wire/codec.h"

namespace weft::daemon {
namespace {

Batch decode(std::string_view bytes) try {
  return wire::decode(bytes);
} catch (const wire::BadBatch& cause) {
  throw web::HttpError(422, std::string{"the batch is damaged: "} + cause.what());
} catch (const wire::BatchFromNewerSender& cause) {
  throw web::HttpError(501, std::string{"upgrade weftd to take this batch: "} + cause.what());
}

bool changes_map(const Record& record) {
  return std::holds_alternative<Sweep>(record) || std::holds_alternative<TopologyRecord>(record);
}

}  // namespace

void Ingest::ingest(std::string_view bytes) {
  const Batch batch = decode(bytes);
  for (const Record& record : batch.records) live_.apply(record, now());
  if (std::ranges::any_of(batch.records, changes_map)) on_fabric_change_();
  writer_.commit(batch);
}

}  // namespace weft::daemon
