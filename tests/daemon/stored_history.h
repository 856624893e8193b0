#pragma once

#include <gtest/gtest.h>

#include "daemon/private_postgres.h"
#include "daemon/replay.h"
#include "storage/batch_writer.h"
#include "storage/migrations.h"
#include "storage/rollup_store.h"
#include "tests/support/samples.h"
#include "tests/support/scratch_directory.h"

namespace weft::daemon {

inline std::string database_url() {
  static const samples::ScratchDirectory kDirectory;
  static const PrivatePostgres kServer{kDirectory.path(), StopSignal{}};
  return kServer.url();
}

/// Each test has an empty schema in one real PostgreSQL.
class StoredHistory : public testing::Test {
 protected:
  StoredHistory() {
    ask([](storage::Connection& sql) {
      sql.query("DROP SCHEMA IF EXISTS weft CASCADE");
      storage::migrate(sql);
    });
  }

  storage::Database& database() { return database_; }

  template <typename Work>
  std::invoke_result_t<Work, storage::Connection&> ask(Work work) {
    return database_.transact(work);
  }

  storage::Rows query(const std::string& text) {
    return ask([&](storage::Connection& sql) { return sql.query(text); });
  }

  std::int64_t rows(const std::string& table) {
    return query("SELECT count(*) FROM " + table)[0][0].integer();
  }

  bool commit(std::uint64_t sequence, const Record& record) {
    return writer_.commit({"s", sequence, {record}});
  }
  void store(const Record& record) { EXPECT_TRUE(commit(++sequence_, record)); }
  void store_all(std::vector<Record> records) {
    EXPECT_TRUE(writer_.commit({"s", ++sequence_, std::move(records)}));
  }

  void roll_up_all() {
    while (storage::roll_up_next(database_, storage::Haste::kAtOnce)) {
    }
  }

  /// Of the fabric `f`.
  FabricView past(double seconds) {
    return ask([&](storage::Connection& sql) {
             return view_at(sql, structures_, "f", samples::at(seconds),
                            web::Detail::kCountersAndJobs, naming_);
           })
        .value();
  }

 private:
  storage::Database database_{database_url()};
  storage::BatchWriter writer_{database_};
  std::uint64_t sequence_ = 0;
  PastStructures structures_;
  std::shared_ptr<const Naming> naming_ = std::make_shared<const Naming>();
};

}  // namespace weft::daemon
