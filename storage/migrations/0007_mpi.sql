-- Beside each encoded report, its sums over the ranks. Series and the site's most used calls come
-- from these without decoding anything, and so can a site's own queries. The arrays that follow
-- `functions`, and those that follow `variables`, are parallel to them.

ALTER TABLE node_reports
  ADD step text NOT NULL DEFAULT '',
  ADD host text NOT NULL DEFAULT '',
  ADD elapsed_seconds double precision NOT NULL DEFAULT 0,
  ADD mpi_seconds double precision NOT NULL DEFAULT 0,
  ADD calls bigint NOT NULL DEFAULT 0,
  ADD p2p_bytes bigint NOT NULL DEFAULT 0,
  ADD collective_bytes bigint NOT NULL DEFAULT 0,
  ADD rma_bytes bigint NOT NULL DEFAULT 0,
  ADD io_bytes bigint NOT NULL DEFAULT 0,
  ADD functions text[] NOT NULL DEFAULT '{}',
  ADD function_calls bigint[] NOT NULL DEFAULT '{}',
  ADD function_bytes bigint[] NOT NULL DEFAULT '{}',
  ADD function_seconds double precision[] NOT NULL DEFAULT '{}',
  ADD variables text[] NOT NULL DEFAULT '{}',
  ADD variable_values double precision[] NOT NULL DEFAULT '{}',
  ADD variable_is_cumulative boolean[] NOT NULL DEFAULT '{}',
  ALTER report SET STORAGE EXTERNAL;  -- It is compressed already.

ALTER TABLE node_totals
  ADD period_start timestamptz,
  ADD rank_numbers integer[] NOT NULL DEFAULT '{}',
  ADD elapsed_seconds double precision NOT NULL DEFAULT 0,
  ADD mpi_seconds double precision NOT NULL DEFAULT 0,
  ADD calls bigint NOT NULL DEFAULT 0,
  ADD p2p_bytes bigint NOT NULL DEFAULT 0,
  ADD collective_bytes bigint NOT NULL DEFAULT 0,
  ADD rma_bytes bigint NOT NULL DEFAULT 0,
  ADD io_bytes bigint NOT NULL DEFAULT 0,
  ADD functions text[] NOT NULL DEFAULT '{}',
  ADD function_calls bigint[] NOT NULL DEFAULT '{}',
  ADD function_bytes bigint[] NOT NULL DEFAULT '{}',
  ADD function_seconds double precision[] NOT NULL DEFAULT '{}',
  ALTER report SET STORAGE EXTERNAL;
