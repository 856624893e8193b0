#pragma once

#include <memory>
#include <vector>

#include "collectors/fabric/discovery.h"
#include "model/routes.h"

namespace weft::fabric {

/// One reading of the switches' linear forwarding tables, a few switches at a time so that other
/// SMPs never queue behind it. It starts when it is made, moves on as the engine steps, and must
/// live until it is done or the engine steps no more.
class TableReader {
 public:
  /// A table that equals the one in `known`, which must outlive the reader, is not kept.
  TableReader(Engine& engine, std::vector<SwitchRoute> switches, const Routes& known);
  TableReader(const TableReader&) = delete;
  TableReader& operator=(const TableReader&) = delete;

  bool done() const { return finished_ == switches_.size(); }

  /// The tables that were read whole and are new.
  const std::vector<SharedTable>& changed() const { return changed_; }
  unsigned failed() const { return failed_; }

 private:
  struct Reading {
    DirectedRoute route;
    ForwardingTable table;
    std::size_t next_lid = 0;
    unsigned outstanding = 0;
    bool failed = false;
  };

  void start_next_switch();
  void read_next_block(const std::shared_ptr<Reading>& reading);
  void finish(Reading& reading);

  Engine& engine_;
  std::vector<SwitchRoute> switches_;
  const Routes& known_;
  std::size_t started_ = 0;
  std::size_t finished_ = 0;
  unsigned failed_ = 0;
  std::vector<SharedTable> changed_;
};

}  // namespace weft::fabric
