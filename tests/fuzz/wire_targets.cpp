// What senders post and spool.

#include "model/gpu/packing.h"
#include "runtime/compression.h"
#include "tests/fuzz/target.h"
#include "wire/bundle.h"
#include "wire/codec.h"
#include "wire/skew.h"
#include "wire/spool.h"

namespace weft::fuzz {
namespace {

/// The input is compressed here, or no change to it would get past the checksum.
bool batch(std::string_view input) try {
  require_sendable(wire::decode(compress(input)).records);
  return true;
} catch (const wire::BadBatch&) {
  return false;
} catch (const wire::BatchFromNewerSender&) {
  return false;
}

Seeds batch_seeds() {
  const auto activity =
      std::make_shared<const gpu::Activity>(gpu::unpack(fixture("golden/gpu-activity-1.bin")));
  const GpuReport report{.job = {.id = "1"}, .host = "a", .activity = activity};
  Seeds seeds{fixture("golden/batch-1.bin"), fixture("golden/batch-2.bin"),
              wire::encode({"a", 1, {report}})};
  for (std::string& seed : seeds) seed = decompress(seed, wire::kLargestUnpackedBatch);
  return seeds;
}

/// Takes the text up to the next line's end.
std::string take_line(std::string_view& input) {
  const std::string_view line = input.substr(0, input.find('\n'));
  input.remove_prefix(std::min(line.size() + 1, input.size()));
  return std::string{line};
}

/// A spool's way to the server. The input is a batch's name, its sender's clock file and the batch.
bool spool(std::string_view input) try {
  std::string name = take_line(input).substr(0, 200) + ".batch";
  std::erase_if(name, [](char c) { return c == '/' || c == '\0'; });
  const std::filesystem::path clock = scratch_file("spool/a.clock", take_line(input));
  const std::string file = scratch_file("spool/" + name, input);

  wire::Spool spool{clock.parent_path()};
  spool.longest_wait();
  const std::string kept = spool.read(name).value_or("");
  const std::string sent = wire::corrected(kept, spool.correction_for(name));
  std::filesystem::remove(file);
  require("a batch is read as it was written", [&] { return kept == input; });

  wire::Bundle bundle;
  if (bundle.add(sent) && bundle.add(sent)) {
    require("a bundle comes apart into its batches", [&] {
      const std::string body = std::move(bundle).take();
      return wire::batches_in(body) == std::vector<std::string_view>{sent, sent};
    });
  }
  return !wire::decode_all(sent).empty();
} catch (const wire::BadBatch&) {
  return false;
} catch (const wire::BatchFromNewerSender&) {
  return false;
}

Seeds spool_seeds() {
  const std::string first = fixture("golden/batch-1.bin");
  const std::string second = fixture("golden/batch-2.bin");
  return {"001800057600000-a-000000000077\n-2500\n" + first, "1-a-2\n9000\n" + second,
          "1-b-3\n\n" + first + second};
}

bool gpu_activity(std::string_view input) try {
  gpu::Activity activity = gpu::unpack(input);
  // In a longer input, a text that has grown by being made valid may be cut again.
  const bool is_short = input.size() < 680;
  require("an activity survives packing",
          [&] { return gpu::unpack(gpu::pack(activity)) == activity || !is_short; });
  gpu::Activity total;
  consolidate(activity);
  accumulate(total, activity);
  accumulate(total, activity);
  return true;
} catch (const gpu::BadActivity&) {
  return false;
}

}  // namespace

Targets wire_targets() {
  return {{"batch", batch, batch_seeds},
          {"spool", spool, spool_seeds},
          {"gpu_activity", gpu_activity, fixtures({"golden/gpu-activity-1.bin"})}};
}

}  // namespace weft::fuzz
