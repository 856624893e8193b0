-- Other ids that lead to a job, such as 57_3 for an array's task.
ALTER TABLE jobs ADD aliases text[] NOT NULL DEFAULT '{}';
CREATE INDEX ON jobs USING gin (aliases) WITH (fastupdate = off);

-- What one job's processes used on one host during one period. Null is unknown.
CREATE TABLE usage_reports (
  job bigint NOT NULL,
  host text NOT NULL,
  period_start timestamptz NOT NULL,
  period_end timestamptz NOT NULL,
  cpu_ms bigint,
  memory_bytes bigint,  -- Resident, at its highest.
  lustre_read_bytes bigint,
  lustre_written_bytes bigint,
  lustre_estimated boolean NOT NULL,  -- The host's bytes were divided among several jobs.
  ranks bigint[] NOT NULL,
  rank_cpu_ms bigint[] NOT NULL,  -- These two run parallel to ranks.
  rank_memory_bytes bigint[] NOT NULL
) PARTITION BY RANGE (period_end);
INSERT INTO partitioned_tables VALUES ('usage_reports', 'reports', '4 hours');
CREATE INDEX ON usage_reports (job, period_end);

-- The sum of those reports, which lasts as long as the job.
CREATE TABLE usage_totals (
  LIKE usage_reports,
  claim text NOT NULL,  -- The job as its processes name it, by which the next report finds this row.
  finished boolean NOT NULL,
  PRIMARY KEY (job, host),
  FOREIGN KEY (job) REFERENCES jobs ON DELETE CASCADE
) WITH (fillfactor = 70);
CREATE INDEX ON usage_totals (host, claim) WHERE NOT finished;

-- Where weft-node last found each adapter.
CREATE TABLE adapter_homes (
  guid text PRIMARY KEY,
  host text NOT NULL,
  device text NOT NULL,
  seen timestamptz NOT NULL
);
CREATE INDEX ON adapter_homes (host);

-- One row, which counts the changes to adapter_homes other than of `seen`.
CREATE TABLE adapter_homes_version AS SELECT 0::bigint AS version;
