// GPU tools' files, and the compression around them.

#include <sqlite3.h>

#include "cli/unpacked_file.h"
#include "formats/format_error.h"
#include "formats/gpu/gpu_file.h"
#include "runtime/compression.h"
#include "runtime/failure.h"
#include "runtime/files.h"
#include "tests/fuzz/target.h"

namespace weft::fuzz {
namespace {

using namespace formats;

/// Parts of an odd size, so that lines and events are cut anywhere.
NextChunk in_parts(std::string_view input) {
  return [input]() mutable {
    const std::string_view part = input.substr(0, 97);
    input.remove_prefix(part.size());
    return part;
  };
}

template <GpuFile (*kRead)(std::string_view)>
bool gpu_file(std::string_view input) try {
  std::vector<Record> reports;
  for (gpu::HostActivity& host : kRead(input).hosts) {
    host.activity.digest = "0";
    reports.emplace_back(
        GpuReport{.job = {.id = "1"},
                  .host = host.host,
                  .activity = std::make_shared<const gpu::Activity>(std::move(host.activity))});
  }
  require("a file tells of some host", [&] { return !reports.empty(); });
  require_sendable(std::move(reports));
  return true;
} catch (const FormatError&) {
  return false;
} catch (const BadGpuFile&) {
  return false;
}

template <auto kRecognise, auto kRead>
GpuFile streamed(std::string_view input) {
  kRecognise(input);
  return kRead(in_parts(input));
}

/// The log and its four side files, with a form feed after each.
GpuFile snoopie(std::string_view input) {
  is_snoopie_log(input);
  const auto take = [&] {
    const std::string_view file = input.substr(0, input.find('\f'));
    input.remove_prefix(std::min(file.size() + 1, input.size()));
    return in_parts(file);
  };
  const NextChunk log = take();
  return read_snoopie_log(log, {take(), take(), take(), take()});
}

Seeds snoopie_seeds() {
  return {fixture("imports/snoopie.csv") +
          "\fcode_line_index, dir_path, file, code_linenum\n1,/src,a.cu,7\n"
          "\foffset,size,obj_id,dev_id\n0x1000,256,1,1\n"
          "\fobj_id,var_name,call_stack\n1,,5<6\n"
          "\fpc,func_name,file_name,line_no\n5,\"cudaMalloc(a, b)\",,0\n6,main,a.cu,3\n"};
}

GpuFile nsight(std::string_view input) {
  return read_nsight_export(scratch_file("export.sqlite", input));
}

Seeds nsight_seeds() {
  const std::string path = scratch_file("seed.sqlite", "");
  sqlite3* database = nullptr;
  sqlite3_open(path.c_str(), &database);
  sqlite3_exec(database, R"(
      PRAGMA page_size = 512;
      CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (copyKind, deviceId, srcDeviceId, dstDeviceId, bytes);
      INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (10, 0, 2, 3, 7), (11, 1, NULL, NULL, 4096);
      CREATE TABLE TARGET_INFO_SYSTEM_ENV (name, value);
      INSERT INTO TARGET_INFO_SYSTEM_ENV VALUES ('Hostname', 'n1'))",
               nullptr, nullptr, nullptr);
  sqlite3_close(database);
  return {read_file(path)};
}

bool packed_file(std::string_view input) try {
  const std::string head = cli::unpacked_head(input);
  cli::UnpackedFile file{scratch_file("packed", input)};
  const std::string first{file.next()};
  require("a file is recognised by what it begins with", [&] { return first.starts_with(head); });
  // A few kilobytes can rightly unpack to hundreds of megabytes.
  for (int parts = 0; parts < 8 && !file.next().empty();) ++parts;
  return true;
} catch (const Failure&) {
  return false;
}

Seeds packed_seeds() {
  const std::string gzip = fixture("h100/nccl-v4-1.log.gz");
  const std::string zstd = compress(fixture("imports/snoopie.csv"));
  return {gzip + gzip, zstd + zstd, "plain"};
}

}  // namespace

Targets gpu_file_targets() {
  return {{"nccl_output", gpu_file<streamed<is_nccl_output, read_nccl_output>>,
           fixtures({"imports/nccl.log", "imports/nccl-tests.txt"})},
          {"kineto", gpu_file<streamed<is_kineto_trace, read_kineto_trace>>,
           fixtures({"imports/kineto.json"})},
          {"gpu_topology", gpu_file<streamed<is_topology_matrix, read_topology_matrix>>,
           fixtures({"imports/topo-m.txt", "h100/topology.txt"})},
          {"snoopie", gpu_file<snoopie>, snoopie_seeds},
          {"nsight", gpu_file<nsight>, nsight_seeds},
          {"packed_file", packed_file, packed_seeds}};
}

}  // namespace weft::fuzz
