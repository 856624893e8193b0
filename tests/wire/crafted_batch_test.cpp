#include <gmock/gmock.h>

#include <cstring>

#include "runtime/compression.h"
#include "runtime/files.h"
#include "wire/codec.h"

namespace weft::wire {
namespace {

template <typename Number>
std::size_t number_at(const std::string& buffer, std::size_t at) {
  Number number;
  std::memcpy(&number, &buffer.at(at), sizeof number);
  return number;
}

/// Points each entry of the batch's list of records at its first record, as FlatBuffers allows.
std::string with_first_record_throughout(const Batch& batch) {
  constexpr std::size_t kRecordsInVtable = 8;
  std::string buffer = decompress(encode(batch), kLargestUnpackedBatch);
  const auto follow = [&](std::size_t at) { return at + number_at<std::uint32_t>(buffer, at); };
  const std::size_t root = follow(0);
  const std::size_t vtable = root - number_at<std::int32_t>(buffer, root);
  const std::size_t first =
      follow(root + number_at<std::uint16_t>(buffer, vtable + kRecordsInVtable)) + 4;
  for (std::size_t at = first; at < first + 4 * batch.records.size(); at += 4) {
    const auto offset = static_cast<std::uint32_t>(follow(first) - at);
    std::memcpy(&buffer.at(at), &offset, sizeof offset);
  }
  return compress(buffer);
}

TEST(Codec, RefusesAListWhoseElementsAreMisaligned) {
  EXPECT_THAT([] { decode(compress(read_file("tests/fuzz/findings/batch/misaligned-list"))); },
              testing::ThrowsMessage<BadBatch>(testing::HasSubstr("misaligned")));
}

TEST(Codec, RefusesASmallBatchWhoseRecordsWouldFillTheMemory) {
  const auto table = std::make_shared<const ForwardingTable>(
      ForwardingTable{Guid{1}, std::vector<PortNumber>(1 << 16)});
  Batch batch{"a", 1, std::vector<Record>(10'000, JobRoster{})};
  batch.records[0] = RoutesRecord{.fabric = "lab", .tables = {table}};
  const std::string packed = with_first_record_throughout(batch);

  EXPECT_LT(packed.size(), 100'000U);
  EXPECT_THAT([&] { decode(packed); },
              testing::ThrowsMessage<BadBatch>(testing::HasSubstr("512 MiB of memory")));
  EXPECT_EQ(decode(encode(batch)).records.size(), batch.records.size());
}

}  // namespace
}  // namespace weft::wire
