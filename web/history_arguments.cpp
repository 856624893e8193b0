#include "web/history_arguments.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "model/hostlist.h"
#include "runtime/clock.h"

namespace weft::web {
namespace {

/// The place in `choices` of the argument's value. The first is the default.
std::size_t one_of(const Arguments& arguments, std::string_view name,
                   std::initializer_list<std::string_view> choices) {
  const auto given = arguments.text(name);
  const auto* found = given ? std::ranges::find(choices, *given) : choices.begin();
  if (found == choices.end()) arguments.reject(name, fmt::to_string(fmt::join(choices, " or ")));
  return found - choices.begin();
}

template <typename Number>
std::optional<Number> number_in(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

PortId port_in(const Arguments& arguments) {
  const std::string text = arguments.required("port");
  const std::size_t slash = std::min(text.find('/'), text.size() - 1);
  const auto guid = parse_guid(text.substr(0, slash));
  const auto number = number_in<PortNumber>(text.substr(slash + 1));
  if (text[slash] != '/' || !guid || !number) {
    arguments.reject("port", "a node's GUID, a slash and a port's number");
  }
  return {*guid, *number};
}

HostsScope hosts_in(const Arguments& arguments) try {
  return {expand_hostlist(arguments.required("host"))};
} catch (const std::invalid_argument& cause) {
  arguments.reject("host", fmt::format("a host or a hostlist ({})", cause.what()));
}

Scope scope_in(const Arguments& arguments) {
  std::vector<std::string_view> given;
  for (const char* name : {"port", "host", "switch", "chassis", "tier", "job"}) {
    if (arguments.text(name)) given.emplace_back(name);
  }
  if (given.empty()) return WholeFabric{};
  if (given.size() > 1) {
    throw HttpError(400, fmt::format("give only one of '{}'", fmt::join(given, "' and '")));
  }
  if (given[0] == "host") return hosts_in(arguments);
  if (given[0] == "switch") return SwitchScope{arguments.required("switch")};
  if (given[0] == "chassis") return ChassisScope{arguments.guid("chassis")};
  if (given[0] == "tier") return TierScope{static_cast<Tier>(*arguments.number("tier", 0, 255))};
  if (given[0] == "job") {
    return JobSelector{arguments.required("job"), arguments.text("cluster").value_or(""),
                       arguments.number("attempt", 0, std::numeric_limits<std::uint32_t>::max())};
  }
  const bool in_path = arguments.text("guid").has_value();
  return std::vector{in_path ? PortId{arguments.guid("guid"), *arguments.port_number("port")}
                             : port_in(arguments)};
}

}  // namespace

std::string metric_name(const Arguments& arguments) {
  return arguments.text("metric").value_or("utilization");
}

HistoryQuery history_query(const Arguments& arguments) {
  constexpr std::chrono::minutes kUsualRange{15};
  const auto metric = parse_metric(metric_name(arguments));
  if (!metric) {
    arguments.reject("metric", "utilization, stall, or errors or a counter's name and _per_second");
  }
  Scope scope = scope_in(arguments);
  const Time to = arguments.end_of_range().value_or(now());
  const Time usual_from =
      std::holds_alternative<JobSelector>(scope) ? Time{} : std::max(to - kUsualRange, Time{});
  const Time from = arguments.time("from").value_or(usual_from);
  if (from > to) arguments.reject("from", "no later than 'to'");
  return {arguments.required("fabric"), std::move(scope), *metric, {from, to}};
}

StepChoice step_choice(const Arguments& arguments) {
  StepChoice choice{.step = arguments.duration("step")};
  if (const auto points = arguments.number("points", 1, 10'000)) {
    if (choice.step) throw HttpError(400, "give only one of 'step' and 'points'");
    choice.most_points = *points;
  }
  return choice;
}

TopChoice top_choice(const Arguments& arguments) {
  return {static_cast<TopChoice::Group>(one_of(arguments, "group", {"port", "host", "switch"})),
          one_of(arguments, "by", {"mean", "peak"}) == 1,
          arguments.number("limit", 1, 10'000).value_or(TopChoice{}.limit)};
}

std::vector<double> percents(const Arguments& arguments) {
  constexpr std::size_t kMost = 101;
  const std::string text = arguments.text("p").value_or("50,90,95,99");
  std::vector<double> all;
  for (std::size_t from = 0; from <= text.size();) {
    const std::size_t comma = std::min(text.find(',', from), text.size());
    const auto percent = number_in<double>(std::string_view{text}.substr(from, comma - from));
    const bool valid = percent >= 0 && percent <= 100 && all.size() < kMost;
    if (!valid) arguments.reject("p", "up to 101 numbers from 0 to 100, such as 50,99.9");
    all.push_back(*percent);
    from = comma + 1;
  }
  return all;
}

bool wants_csv(const Arguments& arguments) {
  return one_of(arguments, "format", {"json", "csv"}) == 1;
}

}  // namespace weft::web
