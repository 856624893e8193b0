import { useState } from "react";
import type { ParamsOf } from "../../api/client";
import type { ListedJob } from "../../api/types";
import { useApi } from "../../api/useApi";
import { useIsUser } from "../../api/useRole";
import { navigate, useView } from "../../app/useView";
import { jobKey } from "../../domain/jobs";
import { JobTable } from "../../parts/JobTable";
import { Chip, SelectFilter, TextFilter } from "../../ui/Filters";
import { Await } from "../../ui/Notice";
import { Card, chosenOf, Page } from "../../ui/Page";
import { RangePicker } from "../../ui/RangePicker";
import type { Column } from "../../ui/Table";
import { useSettled } from "../../ui/useSettled";

const STATES = {
  "": "Any state",
  running: "Running",
  completed: "Completed",
  "failed,node_fail,boot_fail,out_of_memory,timeout": "Failed",
  cancelled: "Cancelled",
};
const CONGESTION = {
  "": "Congested or not",
  suffered: "Suffered congestion",
  caused: "Caused congestion",
};
const SORTS = {
  "": "Latest first",
  duration: "Longest first",
  hosts: "Largest first",
  suffered: "Most congested first",
  caused: "Most congesting first",
};
const PAGE_SIZE = 100;

export function JobsPage() {
  const view = useView();
  const title = useIsUser() ? "Your jobs" : "Jobs";
  const { user, host, range } = view;
  const query = {
    q: useSettled(view.q?.trim()) || undefined,
    user: user ?? undefined,
    host: host ?? undefined,
    state: view.state ?? undefined,
    congestion: chosenOf(CONGESTION, view.kind) || undefined,
    sort: chosenOf(SORTS, view.sort) || undefined,
  };
  const [picked, setPicked] = useState<ListedJob[]>([]);
  const [job, other] = picked;
  const isPicked = (one: ListedJob) => picked.some((each) => jobKey(each) === jobKey(one));
  const pick: Column<ListedJob> = {
    name: "Compare",
    cell: (one) => (
      <input
        type="checkbox"
        aria-label={`Compare job ${one.id}`}
        checked={isPicked(one)}
        onChange={() =>
          setPicked(
            isPicked(one)
              ? picked.filter((each) => jobKey(each) !== jobKey(one))
              : [...picked, one].slice(-2),
          )
        }
      />
    ),
  };
  const badges = (
    <>
      {user && <Chip onRemove={() => navigate({ user: null })}>User {user}</Chip>}
      {host && <Chip onRemove={() => navigate({ host: null })}>Host {host}</Chip>}
    </>
  );
  const tools = (
    <>
      <TextFilter label="Search jobs" placeholder="Id, name, user or account" />
      <SelectFilter label="State" field="state" options={STATES} />
      <SelectFilter label="Congestion" field="kind" options={CONGESTION} />
      <SelectFilter label="Order" field="sort" options={SORTS} />
      <RangePicker range={range} fallback="Any time" />
    </>
  );
  const compare = (
    <button
      className="button small"
      disabled={!other}
      onClick={() => navigate({ page: "compare", job, other, range: null })}
    >
      Compare
    </button>
  );
  return (
    <Page {...{ title, badges, tools }}>
      <Card title="Running and past" note="tick two to compare them" tools={compare}>
        <Results key={JSON.stringify([query, range])} query={query} pick={pick} />
      </Card>
    </Page>
  );
}

function Results({
  query,
  pick,
}: {
  query: NonNullable<ParamsOf<"/jobs">["query"]>;
  pick: Column<ListedJob>;
}) {
  const { range } = useView();
  const isUser = useIsUser();
  const [cursors, setCursors] = useState<string[]>([]);
  const answer = useApi(
    "/jobs",
    { query: { ...query, limit: PAGE_SIZE, cursor: cursors.at(-1) } },
    { range },
  );
  const isFiltered = range !== null || Object.values({ ...query, sort: undefined }).some(Boolean);
  const empty = isFiltered ? (
    "No job matches."
  ) : isUser ? (
    "None of yours has been recorded."
  ) : (
    <>
      No jobs yet. Make <code>weft hook</code> the scheduler’s prolog and epilog to see them here,
      and run <code>weft-node</code> on each host to see their MPI calls.
    </>
  );
  return (
    <Await answer={answer} what="the jobs">
      {({ jobs, next }) => (
        <>
          <JobTable jobs={jobs} lead={pick} first={PAGE_SIZE} empty={empty} />
          {(next !== null || cursors.length > 0) && (
            <nav className="line loose" aria-label="More jobs">
              <button
                className="button small"
                disabled={cursors.length === 0}
                onClick={() => setCursors(cursors.slice(0, -1))}
              >
                Previous
              </button>
              <button
                className="button small"
                disabled={next === null}
                onClick={() => next !== null && setCursors([...cursors, next])}
              >
                Next
              </button>
              <span className="caption">Page {cursors.length + 1}</span>
            </nav>
          )}
        </>
      )}
    </Await>
  );
}
