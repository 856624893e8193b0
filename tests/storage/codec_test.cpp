#include <gtest/gtest.h>

#include "storage/report_codec.h"
#include "tests/support/golden.h"
#include "tests/support/samples.h"

namespace weft::storage {
namespace {

using namespace samples;

TEST(StoredReport, LosesNothing) {
  EXPECT_EQ(decode_report(encode_report(full_report())), full_report());
  EXPECT_EQ(decode_report(encode_report({})), NodeReport{});
}

TEST(StoredReport, ReadsTheFirstVersion) {
  EXPECT_EQ(decode_report(golden("report-1.bin", encode_report(full_report()))), full_report());
}

}  // namespace
}  // namespace weft::storage
