#pragma once

#include <string>

#include "tests/bench/history/noisy_fabric.h"

// What weft-bench-load can do with a NoisyFabric. Those that talk to weftd find it through
// WEFT_SERVER and WEFT_TOKEN_FILE, and print their figures as a JSON object.

namespace weft::bench {

/// A sweep a second.
struct Sweeps {
  Time start;
  int count = 0;

  Time at(int index) const { return start + std::chrono::seconds{index}; }
};

/// Encodes them all, and then posts them as fast as weftd takes them.
void send_backlog(NoisyFabric& fabric, Sweeps sweeps);

/// The jobs share out the hosts, and every host reports every two seconds, all in one batch.
void send_reports(const NoisyFabric& fabric, Sweeps during, unsigned jobs);

/// From now on, after `skipped` sweeps that a backlog has had. The jobs share out the hosts, and
/// the first `agents` hosts report as weft-node does, each in a batch of its own every two seconds.
void send_live(NoisyFabric& fabric, int seconds, int skipped, unsigned jobs, unsigned agents);

/// To standard output, a row for each sample in PostgreSQL's binary COPY format.
void write_rows(NoisyFabric& fabric, Sweeps sweeps);

/// To standard output, as the JSON lines that VictoriaMetrics imports.
void write_series(NoisyFabric& fabric, Sweeps sweeps, bool with_errors);

/// Stores what 30 days leave behind and their queries read, without the 31 billion samples: every
/// partition, the rollups of each hour before `until`, and those of the first three hours' minutes.
void store_month(NoisyFabric& fabric, Time until, const std::string& database);

}  // namespace weft::bench
