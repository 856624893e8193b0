-- The life of one root of congestion.
CREATE TABLE episodes (
  serial bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  fabric text NOT NULL,
  root text NOT NULL,  -- GUID/PORT
  started timestamptz NOT NULL,
  last_seen timestamptz NOT NULL,
  open boolean NOT NULL,
  kind text NOT NULL,
  peak_at timestamptz NOT NULL,
  peak_lost double precision NOT NULL,  -- Bytes a second.
  lost_bytes double precision NOT NULL,
  peak jsonb NOT NULL,  -- The tree at its worst.
  UNIQUE (fabric, root, started)
) WITH (fillfactor = 70);
CREATE INDEX ON episodes (started);
CREATE INDEX ON episodes (fabric, last_seen);
CREATE INDEX ON episodes (fabric) WHERE open;

-- An episode's tree, each time that it changed much. It holds until the next row.
CREATE TABLE episode_states (
  episode bigint NOT NULL REFERENCES episodes ON DELETE CASCADE,
  at timestamptz NOT NULL,
  tree jsonb NOT NULL,
  PRIMARY KEY (episode, at)
);

CREATE TABLE episode_jobs (
  episode bigint NOT NULL REFERENCES episodes ON DELETE CASCADE,
  job bigint NOT NULL REFERENCES jobs ON DELETE CASCADE,
  first_seen timestamptz NOT NULL,
  last_seen timestamptz NOT NULL,
  caused_seconds double precision NOT NULL,
  suffered_seconds double precision NOT NULL,
  carried_seconds double precision NOT NULL,  -- Its share of the root, summed over time.
  lost_seconds double precision NOT NULL,  -- Its loss of throughput, summed over time.
  basis text NOT NULL,
  PRIMARY KEY (episode, job)
) WITH (fillfactor = 70);
CREATE INDEX ON episode_jobs (job);

-- What congestion cost each job; the columns are those of Toll in model/verdict.h.
CREATE TABLE job_tolls (
  job bigint NOT NULL REFERENCES jobs ON DELETE CASCADE,
  fabric text NOT NULL,
  until timestamptz NOT NULL,
  watched_seconds double precision NOT NULL,
  sending_seconds double precision NOT NULL,
  suffered_seconds double precision NOT NULL,
  caused_seconds double precision NOT NULL,
  other_job_seconds double precision NOT NULL,
  own_pattern_seconds double precision NOT NULL,
  placement_seconds double precision NOT NULL,
  faulty_link_seconds double precision NOT NULL,
  untraced_seconds double precision NOT NULL,
  unreported_seconds double precision NOT NULL DEFAULT 0,
  PRIMARY KEY (job, fabric)
) WITH (fillfactor = 70);

-- Each culprit's part of other_job_seconds.
CREATE TABLE job_blames (
  job bigint NOT NULL REFERENCES jobs ON DELETE CASCADE,
  fabric text NOT NULL,
  culprit bigint NOT NULL REFERENCES jobs ON DELETE CASCADE,
  lost_seconds double precision NOT NULL,
  basis text NOT NULL,
  PRIMARY KEY (job, fabric, culprit)
) WITH (fillfactor = 70);
CREATE INDEX ON job_blames (culprit);

-- The stretches of time that were diagnosed. Outside them, no episode does not mean no congestion.
CREATE TABLE diagnosed_spans (
  fabric text NOT NULL,
  started timestamptz NOT NULL,
  until timestamptz NOT NULL,
  PRIMARY KEY (fabric, started)
);

-- Whose bytes the ports of one shard sent, during about ten seconds: docs/formats/port-shares.md.
CREATE TABLE port_shares (
  fabric text NOT NULL,
  shard integer NOT NULL,
  until timestamptz NOT NULL,
  block bytea NOT NULL,
  PRIMARY KEY (fabric, shard, until)
) PARTITION BY RANGE (until);
INSERT INTO partitioned_tables VALUES ('port_shares', 'reports', '4 hours');
ALTER TABLE port_shares ALTER block SET STORAGE EXTERNAL;

-- The job that a key meant at some time, allowing for clocks and for a cluster that was not known.
CREATE FUNCTION job_serial(of_cluster text, of_id text, of_attempt bigint, at timestamptz)
RETURNS bigint LANGUAGE sql STABLE RETURN (
  SELECT serial FROM jobs
  WHERE id = of_id AND attempt = of_attempt AND (of_cluster IN (cluster, '') OR cluster = '')
    AND started <= at + interval '1 minute'
  ORDER BY started <= at DESC, cluster = of_cluster DESC, started DESC LIMIT 1);
