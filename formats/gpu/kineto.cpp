#include <fmt/core.h>

#include <algorithm>
#include <boost/json/parse.hpp>
#include <map>

#include "formats/gpu/reading.h"
#include "formats/gpu/trace_splitter.h"
#include "formats/scanner.h"

namespace weft::formats {
namespace {

namespace json = boost::json;

bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

json::value parse(std::string text) {
  // Kineto prints the bandwidth of a copy that took no time like this.
  for (const std::string_view odd : {": inf", ": -nan", ": nan"}) {
    if (const auto at = text.find(odd); at != std::string::npos)
      text.replace(at, odd.size(), ": 0");
  }
  json::error_code error;
  json::parse_options options;
  options.allow_invalid_utf8 = true;
  json::value value = json::parse(text, error, {}, options);
  if (!error) return value;
  throw BadGpuFile(fmt::format("this is not JSON ({}): {:.60}", error.message(), text),
                   "import the trace as the profiler exported it");
}

/// Null if there is none.
const json::value& field(const json::value& object, std::string_view name) {
  static const json::value kNull;
  const json::value* found = object.is_object() ? object.get_object().if_contains(name) : nullptr;
  return found != nullptr ? *found : kNull;
}

std::string text_of(const json::value& value) {
  return value.is_string() ? std::string{value.get_string()} : "";
}

template <typename Number>
std::optional<Number> number_of(const json::value& value) {
  json::error_code error;
  const auto number = value.to_number<Number>(error);
  return error ? std::nullopt : std::optional{number};
}

/// PyTorch has several names for each, such as `_allgather_base` and `all_gather`.
std::string operation_of(std::string name) {
  std::erase(name, '_');
  for (const auto& [part, operation] : {std::pair{"allreduce", "AllReduce"},
                                        {"barrier", "AllReduce"},
                                        {"allgather", "AllGather"},
                                        {"reducescatter", "ReduceScatter"},
                                        {"broadcast", "Broadcast"},
                                        {"alltoall", "AlltoAll"},
                                        {"reduce", "Reduce"},
                                        {"gather", "Gather"},
                                        {"scatter", "Scatter"},
                                        {"send", "Send"},
                                        {"recv", "Recv"}}) {
    if (has(name, part)) return operation;
  }
  return {};
}

/// 0 if unknown.
std::uint64_t element_size(std::string_view type) {
  if (type.starts_with("Float8")) return 1;
  for (const auto& [name, size] : {std::pair{"Byte", 1},
                                   {"Char", 1},
                                   {"Bool", 1},
                                   {"Short", 2},
                                   {"Half", 2},
                                   {"BFloat16", 2},
                                   {"Int", 4},
                                   {"Float", 4},
                                   {"Long", 8},
                                   {"Double", 8},
                                   {"ComplexFloat", 8},
                                   {"ComplexDouble", 16}}) {
    if (type == name) return size;
  }
  return 0;
}

/// `[0, 1]`. PyTorch shortens a long list, which then has fewer ranks than its group.
std::vector<Rank> ranks_in(std::string_view list) {
  std::vector<Rank> ranks;
  Scanner scanner{list};
  while (scanner.take("[") || scanner.take(",")) {
    if (const auto rank = scanner.number<Rank>()) ranks.push_back(*rank);
  }
  return ranks;
}

/// A program that runs alone has none, and is rank 0.
Rank own_rank(const json::value& given) {
  if (given.is_null()) return 0;
  if (const auto rank = number_of<Rank>(given)) return *rank;
  throw BadGpuFile("the rank in its distributedInfo is not a whole number",
                   "import the trace as the profiler exported it");
}

class TraceReader {
 public:
  void read_event(std::string_view text) {
    is_kinetos_ = is_kinetos_ || has(text, "\"cpu_op\"") || has(text, "\"External id\"");
    if (!has(text, "Memcpy") && !has(text, "\"nccl") && !has(text, " nccl")) return;
    const json::value event = parse(std::string{text});
    const std::string category = text_of(field(event, "cat"));
    const std::string name = text_of(field(event, "name"));
    if (category == "gpu_memcpy" || category == "Memcpy") read_copy(name, field(event, "args"));
    if ((category == "kernel" || category == "Kernel") && has(name, "nccl"))
      read_kernel(name, event);
  }

  void read_member(std::string_view text) {
    Scanner name{text.substr(std::min(text.find('"'), text.size()))};
    if (!name.take("\"distributedInfo\"") && !name.take("\"deviceProperties\"") &&
        !name.take("\"host_name\""))
      return;
    const json::value member = parse(fmt::format("{{{}}}", text));
    for (const auto& [key, value] : member.as_object()) about_.as_object()[key] = value;
  }

  GpuFile finish() {
    if (!is_kinetos_ && about_.as_object().empty() && copies_.empty() && groups_.empty()) {
      throw BadGpuFile("this trace is not from PyTorch's profiler",
                       "export one with torch.profiler");
    }
    gpu::Activity activity{.source = gpu::Source::kKineto};
    for (const auto& [way, tally] : copies_)
      activity.transfers.push_back({{way.first, way.second}, tally});
    const json::value& job = field(about_, "distributedInfo");
    const Rank rank = own_rank(field(job, "rank"));
    for (auto& [name, group] : groups_) add_group(activity, name, group, rank);

    const json::array* devices = field(about_, "deviceProperties").if_array();
    if (number_of<Rank>(field(job, "world_size")).value_or(0) >
        (devices != nullptr ? devices->size() : 0)) {
      activity.place = fmt::format("rank{}", rank);
    }
    GpuFile file = file_of(std::move(activity), text_of(field(about_, "host_name")));
    if (passed_over_ > 0) {
      file.warnings.push_back(
          fmt::format("passing over {} NCCL kernels or copies whose size or ranks it does not give",
                      passed_over_));
    } else if (copies_.empty() && groups_.empty()) {
      file.warnings.emplace_back(
          "it has no copies and no collectives; profile with ProfilerActivity.CUDA");
    }
    return file;
  }

 private:
  struct Group {
    std::uint32_t size = 0;
    std::vector<Rank> ranks;
    std::optional<gpu::Memory> gpu;
    std::map<gpu::Calls::Key, gpu::Calls> calls;
  };

  void read_copy(std::string_view name, const json::value& arguments) {
    const auto device = [&](std::string_view own_field) -> std::optional<gpu::Memory> {
      const auto own = number_of<std::uint8_t>(field(arguments, own_field));
      return own ? own : number_of<std::uint8_t>(field(arguments, "device"));
    };
    // Like `Memcpy HtoD (Pinned -> Device)`.
    const std::string_view way = name.substr(std::min(name.find(' ') + 1, name.size()), 4);
    const auto from = way.starts_with('H') ? gpu::kHostMemory : device("fromDevice");
    const auto to = way.ends_with('H') ? gpu::kHostMemory : device("toDevice");
    const auto bytes = number_of<std::uint64_t>(field(arguments, "bytes"));
    if (from && to && bytes && has(way, "to")) {
      copies_[{*from, *to}] += {1, *bytes};
    } else {
      ++passed_over_;
    }
  }

  void read_kernel(std::string_view name, const json::value& event) {
    const json::value& arguments = field(event, "args");
    const auto number = [&](std::string_view key) {
      return number_of<std::uint64_t>(field(arguments, key));
    };
    gpu::Calls::Key key{.operation = operation_of(text_of(field(arguments, "Collective name")))};
    const std::uint64_t element = element_size(text_of(field(arguments, "dtype")));
    const std::uint64_t size = number("Group size").value_or(0);
    const auto elements =
        std::max(number("In msg nelems"),
                 key.operation == "AlltoAll" ? std::nullopt : number("Out msg nelems"));
    if (key.operation.empty() || element == 0 || !elements || size == 0 || size > kMostRanks ||
        rows_ >= gpu::kMostRows) {
      ++passed_over_;
      return;
    }
    const std::uint64_t bytes = element * *elements;
    key.sizes = size_range(bytes);
    // One kernel serves every protocol, whatever its name says.
    key.algorithm = has(name, "_TREE") ? "TREE" : has(name, "_RING") ? "RING" : "";
    if (key.operation == "Send" || key.operation == "Recv") {
      key.partner =
          number_of<Rank>(field(arguments, key.operation == "Send" ? "Dst Rank" : "Src Rank"))
              .value_or(kMostRanks);
    }

    Group& group = groups_[text_of(field(arguments, "Process Group Name"))];
    if (group.size == 0) {
      group = {static_cast<std::uint32_t>(size),
               ranks_in(text_of(field(arguments, "Process Group Ranks"))),
               number_of<std::uint8_t>(field(arguments, "device"))};
    }
    const auto [entry, is_new] = group.calls.try_emplace(key, gpu::Calls{key});
    rows_ += is_new ? 1 : 0;
    entry->second.tally += {1, bytes};
    if (const auto microseconds = number_of<double>(field(event, "dur"));
        microseconds >= 0.0 && microseconds < 1e12) {
      ++entry->second.timings;
      entry->second.nanoseconds += static_cast<std::uint64_t>(microseconds.value_or(0) * 1e3);
    }
  }

  /// The group's ranks as the whole job numbers them; empty if the trace does not give them all.
  std::vector<Rank> ranks_of(const std::string& name, const Group& group) const {
    if (group.ranks.size() == group.size) return group.ranks;
    const json::value& job = field(about_, "distributedInfo");
    std::vector<Rank> ranks;
    if (const json::array* configurations = field(job, "pg_config").if_array()) {
      for (const json::value& one : *configurations) {
        const json::array* listed = field(one, "ranks").if_array();
        if (listed == nullptr || text_of(field(one, "pg_name")) != name) continue;
        for (const json::value& rank : *listed) ranks.push_back(number_of<Rank>(rank).value_or(0));
      }
    }
    if (ranks.size() == group.size) return ranks;
    ranks.resize(number_of<Rank>(field(job, "world_size")) == group.size ? group.size : 0);
    std::iota(ranks.begin(), ranks.end(), 0);
    return ranks;
  }

  void add_group(gpu::Activity& activity, const std::string& name, Group& group, Rank world_rank) {
    const std::vector<Rank> ranks = ranks_of(name, group);
    const auto own = std::ranges::find(ranks, world_rank);
    if (own == ranks.end()) {
      for (const auto& [key, calls] : group.calls) passed_over_ += calls.tally.count;
      return;
    }
    const gpu::Seat seat{
        communicator_named(fmt::format("group {} {} {}", name, ranks[0], group.size)),
        static_cast<Rank>(own - ranks.begin())};
    gpu::Member member{.key = seat, .gpu = group.gpu, .name = name, .size = group.size};
    for (const Rank rank : ranks) member.world_ranks.push_back({rank, 1});
    activity.members.push_back(std::move(member));
    for (auto& [key, calls] : group.calls) {
      calls.key.seat = seat;
      activity.calls.push_back(std::move(calls));
    }
  }

  json::value about_ = json::object{};
  std::map<std::pair<gpu::Memory, gpu::Memory>, gpu::Tally> copies_;
  std::map<std::string, Group> groups_;
  std::size_t rows_ = 0;
  std::uint64_t passed_over_ = 0;
  bool is_kinetos_ = false;
};

}  // namespace

bool is_kineto_trace(std::string_view head) {
  const std::size_t start = head.find_first_not_of("\xef\xbb\xbf \t\r\n");
  if (start == std::string_view::npos) return false;
  if (head[start] == '[') return has(head, "\"ph\"") && has(head, "\"ts\"");
  return head[start] == '{' && (has(head, "\"traceEvents\"") || has(head, "\"deviceProperties\"") ||
                                has(head, "\"schemaVersion\""));
}

GpuFile read_kineto_trace(const NextChunk& next) {
  TraceReader reader;
  split_trace(
      next, [&](std::string_view event) { reader.read_event(event); },
      [&](std::string_view member) { reader.read_member(member); });
  return reader.finish();
}

}  // namespace weft::formats
