// Loads a page of metrics into a prometheus-cpp Registry, as an exporter built on that library
// holds its series, and prints how long it takes to make the page again.

#include <fmt/core.h>
#include <prometheus/gauge.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <limits>

namespace {

/// No value on the benchmark's page has a quote in it.
prometheus::Labels labels_in(const std::string& line) {
  prometheus::Labels labels;
  std::size_t name = line.find('{') + 1;
  for (std::size_t equals = 0; (equals = line.find("=\"", name)) != std::string::npos;) {
    const std::size_t quote = line.find('"', equals + 2);
    labels[line.substr(name, equals - name)] = line.substr(equals + 2, quote - equals - 2);
    name = quote + 2;
  }
  return labels;
}

}  // namespace

int main() {
  std::ios::sync_with_stdio(false);
  prometheus::Registry registry;
  prometheus::Family<prometheus::Gauge>* family = nullptr;
  for (std::string line; std::getline(std::cin, line);) {
    if (line.starts_with('#')) continue;
    const std::string name = line.substr(0, line.find_first_of("{ "));
    if (family == nullptr || family->GetName() != name)
      family = &prometheus::BuildGauge().Name(name).Register(registry);
    family->Add(labels_in(line)).Set(std::stod(line.substr(line.rfind(' '))));
  }

  using Clock = std::chrono::steady_clock;
  std::chrono::duration<double> fastest{std::numeric_limits<double>::max()};
  std::size_t bytes = 0;
  for (int round = 0; round < 2; ++round) {
    const auto began = Clock::now();
    bytes = prometheus::TextSerializer{}.Serialize(registry.Collect()).size();
    fastest = std::min<decltype(fastest)>(fastest, Clock::now() - began);
  }
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  fmt::print("{} {} {}\n", fastest.count(), bytes, usage.ru_maxrss * 1024);
}
