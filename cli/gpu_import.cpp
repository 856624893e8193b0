#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <deque>
#include <filesystem>
#include <utility>

#include "cli/api.h"
#include "cli/import_files.h"
#include "cli/importer.h"
#include "cli/terminal.h"
#include "cli/unpacked_file.h"
#include "formats/gpu/gpu_file.h"
#include "runtime/clock.h"
#include "runtime/failure.h"
#include "wire/codec.h"
#include "wire/spool.h"

namespace weft::cli {
namespace {

namespace fs = std::filesystem;
using formats::GpuFile;
using formats::SnoopieSideFiles;

constexpr std::string_view kSnoopieLog = "snoopie_log_";
constexpr std::array kSideFiles{
    std::pair{"codeline_log_", &SnoopieSideFiles::code_lines},
    std::pair{"address_range_log_", &SnoopieSideFiles::address_ranges},
    std::pair{"data_object_log_", &SnoopieSideFiles::data_objects},
    std::pair{"mem_alloc_site_log_", &SnoopieSideFiles::allocation_sites}};

std::string name_of(const std::string& path) { return fs::path{path}.filename().string(); }

bool is_side_file(const std::string& path) {
  return std::ranges::any_of(
      kSideFiles, [&](const auto& side) { return name_of(path).starts_with(side.first); });
}

bool is_nsight_report(const std::string& path) {
  return path.ends_with(".nsys-rep") || path.ends_with(".qdrep");
}

bool recognises(const std::string& path, std::string_view packed_head) {
  const std::string head = unpacked_head(packed_head);
  // Nothing can be unpacked from the start of a zstd block, so such a file may be cut or whole.
  const bool is_packed =
      packed_head.starts_with("\x1f\x8b") || packed_head.starts_with("\x28\xb5\x2f\xfd");
  return (is_packed && head.empty()) || is_side_file(path) || is_nsight_report(path) ||
         formats::is_sqlite(head) || formats::is_snoopie_log(head) ||
         formats::is_kineto_trace(head) || formats::is_nccl_output(head) ||
         formats::is_topology_matrix(head);
}

/// Side files have the same process id in their names as the log.
GpuFile read_snoopie(const std::string& path, const formats::NextChunk& next) {
  const std::string name = name_of(path);
  const std::size_t start = name.starts_with(kSnoopieLog) ? kSnoopieLog.size() : 0;
  const std::string pid = name.substr(start, name.find('.') - start);
  std::deque<UnpackedFile> files;
  SnoopieSideFiles side;
  for (const auto& [prefix, reader] : kSideFiles) {
    const fs::path beside = fs::path{path}.replace_filename(prefix + pid + ".txt");
    if (!fs::exists(beside)) continue;
    side.*reader = [&file = files.emplace_back(beside.string())] { return file.next(); };
  }
  return formats::read_snoopie_log(next, side);
}

GpuFile read_contents(const std::string& path, UnpackedFile& file) {
  if (is_nsight_report(path)) {
    throw Failure("only Nsight Systems can read its own reports",
                  "import what `nsys export --type sqlite` makes of it");
  }
  const std::string head{file.next()};
  const formats::NextChunk next = [&, first = true]() mutable {
    return std::exchange(first, false) ? std::string_view{head} : file.next();
  };
  if (formats::is_sqlite(head)) {
    if (fs::is_regular_file(path) && formats::is_sqlite(read_head(path)))
      return formats::read_nsight_export(path);
    throw Failure("an SQLite database cannot be read from a pipe or an archive",
                  "unpack it into a file");
  }
  if (formats::is_snoopie_log(head)) return read_snoopie(path, next);
  if (formats::is_kineto_trace(head)) return formats::read_kineto_trace(next);
  if (formats::is_nccl_output(head)) return formats::read_nccl_output(next);
  if (formats::is_topology_matrix(head)) return formats::read_topology_matrix(next);
  throw Failure("it is no GPU trace or log", "unpack any other kind of file first");
}

GpuFile read_gpu_file(const std::string& path) try {
  UnpackedFile input{path};
  GpuFile file = read_contents(path, input);
  const std::string digest = input.digest();
  for (gpu::HostActivity& host : file.hosts) {
    host.activity.file = name_of(input_name(path));
    host.activity.digest = digest;
  }
  return file;
} catch (const std::runtime_error& error) {
  throw std::runtime_error(input_name(path) + ": " + error.what());
}

Json summary_of(const std::string& path, const GpuFile& file) {
  std::uint64_t calls = 0;
  std::uint64_t transfers = 0;
  std::uint64_t connections = 0;
  std::size_t links = 0;
  for (const gpu::HostActivity& host : file.hosts) {
    for (const gpu::Calls& row : host.activity.calls) calls += row.tally.count;
    for (const gpu::Transfers& row : host.activity.transfers) transfers += row.tally.count;
    for (const gpu::Connection& row : host.activity.connections) connections += row.channels;
    links += host.activity.links.size();
  }
  return Json::object({{"file", input_name(path)},
                       {"source", to_string(file.hosts[0].activity.source)},
                       {"calls", calls},
                       {"transfers", transfers},
                       {"connections", connections},
                       {"links", links},
                       {"warnings", file.warnings}});
}

void print_summary(const Json& summary) {
  std::vector<std::string> parts;
  for (const auto& [field, one] : {std::pair{"calls", "NCCL call"},
                                   {"transfers", "transfer"},
                                   {"connections", "connection"},
                                   {"links", "link"}}) {
    if (summary[field].integer() != 0) parts.push_back(counted(summary[field].integer(), one));
  }
  const std::string file = summary["file"].text();
  print_line(fmt::format("{} ({}): {}", file, summary["source"].text(),
                         parts.empty() ? "no traffic" : listed(parts)));
  for (const std::string& warning : summary["warnings"].texts())
    warn(fmt::format("{}: {}", file, warning));
}

/// One batch, so that the server commits all of it or none.
void send(const Call& call, std::vector<Record> records) {
  const std::string batch = wire::encode({wire::new_sender_id(), 0, std::move(records)});
  if (batch.size() > wire::kLargestPackedBatch)
    throw Failure("the files hold too much for one import", "import fewer at a time");
  Api{call.server}.ingest(batch);
}

void import_gpu_files(const Call& call, const std::vector<std::string>& paths) {
  const bool is_dry = call.has("--dry-run");
  const JobKey job{call.text("--cluster"), call.text("--job")};
  if (std::ranges::all_of(paths, is_side_file)) {
    throw Failure(paths[0] + " is only a side file of Snoopie's",
                  "import the snoopie_log that lies beside it");
  }
  const Time moment = now();
  std::vector<Record> records;
  std::vector<Json> summaries;
  for (const std::string& path : paths) {
    if (is_side_file(path)) continue;
    if (job.id.empty() && !is_dry)
      throw Failure(input_name(path) + " does not say which job it is from", "give --job ID");
    GpuFile file = read_gpu_file(path);
    summaries.push_back(summary_of(path, file));
    for (gpu::HostActivity& host : file.hosts) {
      records.emplace_back(
          GpuReport{.job = job,
                    .host = host.host,
                    .period = {moment, moment},
                    .activity = std::make_shared<const gpu::Activity>(std::move(host.activity))});
    }
  }
  if (!is_dry) send(call, std::move(records));
  if (call.json) return print_json(Json::object({{"job", job.id}, {"files", summaries}}));
  std::ranges::for_each(summaries, print_summary);
  if (!is_dry) print_line(fmt::format("Imported into job {0}: see `weft gpu {0}`.", job.id));
}

}  // namespace

Importer gpu_importer() { return {recognises, import_gpu_files}; }

}  // namespace weft::cli
