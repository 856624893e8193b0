-- What each source knows of a job's GPUs on each host: the running total of a live source, whose
-- digest is empty, or one imported file's part. It is kept for as long as the job.
CREATE TABLE gpu_totals (
  job bigint NOT NULL REFERENCES jobs ON DELETE CASCADE,
  source text NOT NULL,
  host text NOT NULL,
  digest text NOT NULL,
  simulated boolean NOT NULL,
  activity bytea NOT NULL,
  PRIMARY KEY (job, source, host, digest)
) WITH (fillfactor = 70);
