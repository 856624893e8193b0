#include "web/port_metrics.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <vector>

namespace weft::web {
namespace {

constexpr std::chrono::minutes kStaleAfter{5};

std::string escaped(std::string_view text) {
  std::string out;
  for (const char c : text) {
    if (c == '\\' || c == '"' || c == '\n') out += '\\';
    out += c == '\n' ? 'n' : c;
  }
  return out;
}

class PortWriter {
 public:
  PortWriter(std::span<const FabricView> views, Time now) {
    for (const FabricView& view : views) {
      for (PortIndex index = 0; index < view.topology().port_count(); ++index) {
        const PortState& state = (*view.ports)[index];
        const PortId id = view.topology().id(index);
        const bool fresh = state.last && state.last->at >= now - kStaleAfter;
        ports_.push_back({&view, index, fresh ? &state : nullptr,
                          fmt::format(R"(fabric="{}",guid="{}",port="{}")", view.name,
                                      to_string(id.guid), id.port)});
      }
    }
  }

  void write_info() {
    begin("weft_port_info", "gauge", "Names both ends of a link that is up.");
    for (const Entry& entry : ports_) {
      const Topology& topology = entry.view->topology();
      const Port& port = topology.port(entry.index);
      fmt::format_to(
          std::back_inserter(out_),
          R"(weft_port_info{{{},node="{}",peer_guid="{}",peer_port="{}",peer_node="{}"}} 1{})",
          entry.labels, escaped(entry.view->layout->name_of(entry.index)),
          to_string(port.peer.guid), port.peer.port,
          escaped(entry.view->layout->name_of(topology.peer(entry.index))), '\n');
    }
  }

  /// `value_of(const PortState&, const PortScale&)` gives an optional number.
  template <typename ValueOf>
  void write(const std::string& name, std::string_view type, std::string_view help,
             ValueOf value_of) {
    begin(name, type, help);
    for (const Entry& entry : ports_) {
      if (entry.state == nullptr) continue;
      if (const auto value = value_of(*entry.state, entry.view->layout->scales[entry.index])) {
        fmt::format_to(std::back_inserter(out_), FMT_COMPILE("{}{{{}}} {}\n"), name, entry.labels,
                       *value);
      }
    }
  }

  std::string finish() { return std::move(out_); }

 private:
  struct Entry {
    const FabricView* view;
    PortIndex index;
    const PortState* state;  ///< Null if stale.
    std::string labels;
  };

  void begin(std::string_view name, std::string_view type, std::string_view help) {
    out_ += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
  }

  std::vector<Entry> ports_;
  std::string out_;
};

}  // namespace

std::string port_metrics(std::span<const FabricView> views, Time now) {
  PortWriter writer{views, now};
  writer.write_info();
  writer.write("weft_port_capacity_bytes_per_second", "gauge",
               "What the link carries in each direction.",
               [](const PortState&, const PortScale& scale) {
                 return scale.capacity ? std::optional{scale.capacity->value} : std::nullopt;
               });
  writer.write("weft_port_utilization_ratio", "gauge", "Bytes sent, as a fraction of capacity.",
               [](const PortState& state, const PortScale&) { return state.rates.utilization; });
  writer.write("weft_port_stall_ratio", "gauge",
               "Bytes lost to waiting, as a fraction of capacity.",
               [](const PortState& state, const PortScale&) { return state.rates.stall; });
  for (const Counter counter : kCounters) {
    writer.write(fmt::format("weft_port_{}_total", to_string(counter)), "counter",
                 "As read from the device; absent while it is stuck at its maximum.",
                 [counter](const PortState& state, const PortScale&) -> std::optional<double> {
                   const auto value = state.last->get(counter);
                   if (!value || state.last->is_saturated(counter)) return std::nullopt;
                   return static_cast<double>(*value) * static_cast<double>(scale(counter));
                 });
  }
  return writer.finish();
}

}  // namespace weft::web
