#include <gmock/gmock.h>

#include <cstring>

#include "runtime/compression.h"
#include "runtime/files.h"
#include "wire/bundle.h"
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

/// Each record after the first is a few bytes when encoded as it is.
Batch led_by_a_table_of_64_kib(std::size_t records) {
  const auto table = std::make_shared<const ForwardingTable>(
      ForwardingTable{Guid{1}, std::vector<PortNumber>(1 << 16)});
  Batch batch{"a", 1, std::vector<Record>(records, JobRoster{})};
  batch.records[0] = RoutesRecord{.fabric = "lab", .tables = {table}};
  return batch;
}

TEST(Codec, RefusesASmallBatchWhoseRecordsWouldFillTheMemory) {
  const Batch batch = led_by_a_table_of_64_kib(10'000);
  const std::string packed = with_first_record_throughout(batch);

  EXPECT_LT(packed.size(), 100'000U);
  EXPECT_THAT([&] { decode(packed); },
              testing::ThrowsMessage<BadBatch>(testing::HasSubstr("512 MiB of memory")));
  EXPECT_EQ(decode(encode(batch)).records.size(), batch.records.size());
}

TEST(Codec, TheBatchesOfABundleShareTheMemoryOfOne) {
  const std::string packed = with_first_record_throughout(led_by_a_table_of_64_kib(1'000));
  Bundle bundle;
  for (std::size_t i = 0; i < Bundle::kMostBatches; ++i) ASSERT_TRUE(bundle.add(packed));
  const std::string body = std::move(bundle).take();

  EXPECT_EQ(decode_all(packed).at(0).records.size(), 1'000U);
  EXPECT_THAT([&] { decode_all(body); },
              testing::ThrowsMessage<BadBatch>(testing::HasSubstr("512 MiB of memory")));
}

}  // namespace
}  // namespace weft::wire
