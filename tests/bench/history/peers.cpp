#include <fmt/format.h>

#include <bit>
#include <iterator>

#include "tests/bench/history/tasks.h"

namespace weft::bench {
namespace {

void put(std::string& out, std::uint64_t value, int bytes) {
  for (int shift = 8 * (bytes - 1); shift >= 0; shift -= 8)
    out += static_cast<char>(value >> shift);
}

void put_field(std::string& out, std::uint64_t value, int bytes) {
  put(out, bytes, 4);
  put(out, value, bytes);
}

}  // namespace

void write_rows(NoisyFabric& fabric, Sweeps sweeps) {
  using namespace std::string_literals;
  constexpr Time kServersEpoch = std::chrono::sys_days{std::chrono::year{2000} / 1 / 1};
  constexpr std::size_t kRead = std::popcount(kReadCounters);
  fmt::print("{}", "PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0"s);
  for (int i = 0; i < sweeps.count; ++i) {
    std::string out;
    for (const PortSample& sample : fabric.next_sweep(sweeps.at(i)).samples) {
      put(out, 3 + kRead, 2);
      put_field(out, std::chrono::microseconds{sample.at - kServersEpoch}.count(), 8);
      put_field(out, sample.port.guid.value, 8);
      for (std::size_t c = 0; c < kRead; ++c)
        put_field(out, sample.values[c], c < kTrafficCounters.size() ? 8 : 4);
      put_field(out, sample.port.port, 2);
    }
    fmt::print("{}", out);
  }
  fmt::print("{}", "\xff\xff");
}

void write_series(NoisyFabric& fabric, Sweeps sweeps, bool with_errors) {
  std::vector<std::vector<PortSample>> by_port(fabric.topology().port_count());
  for (int i = 0; i < sweeps.count; ++i) {
    const Sweep& sweep = fabric.next_sweep(sweeps.at(i));
    for (std::size_t port = 0; port < by_port.size(); ++port)
      by_port[port].push_back(sweep.samples[port]);
  }
  const std::size_t counters = with_errors ? std::popcount(kReadCounters) : kTrafficCounters.size();
  for (const auto& samples : by_port) {
    const auto list = [&](auto get) {
      std::string text;
      for (const PortSample& sample : samples)
        fmt::format_to(std::back_inserter(text), "{},", get(sample));
      text.pop_back();
      return text;
    };
    const std::string times = list([](const PortSample& sample) { return unix_ms(sample.at); });
    for (std::size_t c = 0; c < counters; ++c) {
      fmt::print(
          R"({{"metric":{{"__name__":"{}","guid":"{}","port":"{}"}},"values":[{}],"timestamps":[{}]}}{})",
          to_string(kCounters[c]), to_string(samples[0].port.guid), samples[0].port.port,
          list([c](const PortSample& sample) { return sample.values[c]; }), times, '\n');
    }
  }
}

}  // namespace weft::bench
