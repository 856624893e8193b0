#include "wire/skew.h"

#include "wire/codec.h"

namespace weft::wire {
namespace {

constexpr std::chrono::seconds kTolerance{1};

struct Shift {
  void operator()(Sweep& sweep) const {
    sweep.started += by;
    for (PortSample& sample : sweep.samples) sample.at += by;
  }

  void operator()(RoutesRecord& record) const {
    record.at += by;
    for (UnchangedTable& table : record.unchanged) table.since += by;
  }

  void operator()(JobEvent& /*scheduler_time*/) const {}
  void operator()(JobRoster& /*scheduler_time*/) const {}

  template <typename Body>
  void operator()(Body& body) const {
    if constexpr (requires { body.period; }) {
      body.period = {body.period.from + by, body.period.to + by};
    } else {
      body.at += by;
    }
  }

  Milliseconds by;
};

}  // namespace

Milliseconds choose_correction(Milliseconds present, TimeRange exchange, Time server) {
  const Milliseconds least = server - exchange.to;
  const Milliseconds most = server - exchange.from;
  for (const Milliseconds candidate : {present, Milliseconds{}}) {
    if (candidate >= least - kTolerance && candidate <= most + kTolerance) return candidate;
  }
  return (least + most) / 2;
}

std::string corrected(std::string batch, Milliseconds correction) try {
  if (correction == Milliseconds{}) return batch;
  Batch decoded = decode(batch);
  for (Record& record : decoded.records) std::visit(Shift{correction}, record);
  return encode(decoded);
} catch (const BadBatch&) {
  return batch;
} catch (const BatchFromNewerSender&) {
  return batch;
}

}  // namespace weft::wire
