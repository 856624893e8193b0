#include <gtest/gtest.h>

#include "runtime/compression.h"
#include "storage/share_store.h"
#include "storage/varint.h"
#include "tests/support/golden.h"
#include "tests/support/samples.h"

namespace weft::storage {
namespace {

using namespace samples;

PortShares some_shares() {
  return {{at(0), at(10.5)},
          false,
          {{{"lab", "1", 2}, {1}}, {{"lab", "2"}, {0}}},
          {{{kLeft, 1}, 0, Basis::kModelled, 4e11F, 1e11F},
           {{kLeft, 1}, PortShares::kUnexplained, Basis::kMeasured, 7},
           {{kRight, 3}, PortShares::kUnread}}};
}

TEST(PortShares, KeepsOnlyTheJobsThatMatter) {
  PortShares shares = some_shares();
  shares.jobs.push_back({{"lab", "idle"}});
  EXPECT_EQ(decode_shares(encode_shares(shares)), some_shares());
}

TEST(PortShares, TheFirstFormatStaysReadable) {
  EXPECT_EQ(decode_shares(golden("port-shares-1.bin", encode_shares(some_shares()))),
            some_shares());
}

TEST(PortShares, ABlockThatIsCutShortIsRefused) {
  const std::string body = unpack(1, encode_shares(some_shares()));
  for (std::size_t size = 0; size < body.size(); ++size)
    EXPECT_THROW(decode_shares('\1' + compress(body.substr(0, size))), CorruptData) << size;
}

}  // namespace
}  // namespace weft::storage
