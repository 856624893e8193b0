#include "daemon/ingest.h"

#include <fmt/core.h>

#include <algorithm>

#include "daemon/gpu_queries.h"
#include "runtime/clock.h"
#include "web/http.h"
#include "wire/bundle.h"
#include "wire/codec.h"

namespace weft::daemon {
namespace {

std::vector<Batch> decode(std::string_view bytes) try {
  std::vector<Batch> batches = wire::decode_all(bytes);
  for (Batch& batch : batches) batch = with_network_reports(std::move(batch));
  return batches;
} catch (const wire::BadBatch& cause) {
  throw web::HttpError(422, std::string{"the batch is damaged: "} + cause.what());
} catch (const wire::BatchFromNewerSender& cause) {
  throw web::HttpError(501, std::string{"upgrade weftd to take this batch: "} + cause.what());
}

const std::string* fabric_of(const Record& record) {
  return std::visit(
      [](const auto& body) -> const std::string* {
        if constexpr (requires { body.fabric; }) return &body.fabric;
        return nullptr;
      },
      record);
}

void refuse_import_over_collector(const LiveState& live, const Record& record) {
  const auto* topology = std::get_if<TopologyRecord>(&record);
  const auto view =
      topology != nullptr && topology->imported ? live.view(topology->fabric) : std::nullopt;
  if (view && view->last_sweep) {
    throw web::HttpError(
        409, fmt::format(
                 "the fabric '{}' belongs to a collector; import under another name with --fabric",
                 view->name));
  }
}

}  // namespace

std::size_t Ingest::ingest(std::string_view bytes) {
  const auto batches = std::make_shared<std::vector<Batch>>(decode(bytes));
  for (Batch& batch : *batches) {
    batch = terms_.screen(std::move(batch));
    for (const Record& record : batch.records) refuse_import_over_collector(live_, record);
  }
  committer_.commit(batches, [&] {
    for (const Batch& batch : *batches) show({batches, &batch});
  });
  return batches->size();
}

void Ingest::show(const std::shared_ptr<const Batch>& batch) {
  for (const Record& record : batch->records) {
    live_.apply(record, now());
    if (const std::string* fabric = fabric_of(record)) health_.observe(*fabric);
  }
  diagnosis_.observe(batch);
  const bool about_fabric = std::ranges::any_of(batch->records, fabric_of);
  if (about_fabric) on_fabric_change_();
  // Whoever imports a fabric asks about it next, and will not wait for the periodic audit.
  if (const std::string* fabric = about_fabric ? fabric_of(batch->records.back()) : nullptr) {
    if (live_.view(*fabric)->imported) health_.audit(*fabric, now());
  }
}

}  // namespace weft::daemon
