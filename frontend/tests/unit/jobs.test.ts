import { expect, it } from "vitest";
import type { Job } from "../../src/api/types";
import { filterJobs, mergeJobs, spotlightOf } from "../../src/domain/jobs";
import { directionOf, fabricOf } from "./fabrics";

function job(id: string, fields: Partial<Job> = {}): Job {
  return {
    id,
    cluster: "",
    attempt: 0,
    name: null,
    user: null,
    account: null,
    partition: null,
    hosts: [],
    start: Number(id),
    end: null,
    state: "running",
    state_confirmed: true,
    simulated: false,
    ...fields,
  };
}

it("lists running jobs first, and each job once as last seen", () => {
  const merged = mergeJobs(
    [job("1"), job("2")],
    [job("3", { end: 9 }), job("2", { end: 9 }), job("2", { attempt: 1 })],
  );
  expect(merged.map(({ id, end }) => [id, end])).toEqual([
    ["2", null],
    ["1", null],
    ["3", 9],
    ["2", 9],
  ]);
});

it("filters by every word, in any field", () => {
  const jobs = [job("1", { user: "ada", hosts: ["n7"] }), job("2", { user: "ada", name: "Melt" })];
  const ids = (filter: string) => filterJobs(jobs, filter).map(({ id }) => id);
  expect(["", " ADA ", "ada melt", "n7", "n7 melt"].map(ids)).toEqual([
    ["1", "2"],
    ["1", "2"],
    ["2"],
    ["1"],
    [],
  ]);
});

it("lights every rail of a job's hosts, however spelt, and its ports that are still up", () => {
  const fabric = fabricOf([
    ["N1.ib a", "leaf"],
    ["n1 b", "leaf"],
    ["n10 a", "leaf"],
  ]);
  const used = directionOf(fabric, "leaf", "n1 b");
  const ports = [fabric.port(used), { guid: "0x00000000000000ff", port: 1 }].map((port) => ({
    ...port,
    share: 1,
    basis: "measured" as const,
    bytes: 1,
  }));
  const { adapters, directions } = spotlightOf(fabric, job("1", { hosts: ["n1.example.org"] }), {
    ports,
  });
  expect([...adapters].map((node) => fabric.label(node))).toEqual(["N1.ib a", "n1 b"]);
  expect([...directions]).toEqual([used]);
});
