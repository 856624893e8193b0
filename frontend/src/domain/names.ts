import type { FabricNode } from "../api/types";

const collator = new Intl.Collator("en", { numeric: true });

/** Orders names as people do: `n2` before `n10`. */
export const compareNames = (a: string, b: string): number => collator.compare(a, b);

/** What the spellings of one host have in common: lower case, and no domain. */
export function hostKey(name: string): string {
  return /^[\d.]+$/.test(name) ? name : name.replace(/\..*/s, "").toLowerCase();
}

/** What firmware adds to a description: the maker's name, or a QLogic director's GUID. */
const BOILERPLATE = /(?<=[^ -])[ -]+Mellanox Technologies$| GUID=0x[\da-f]{16}/;

export const withoutBoilerplate = (name: string): string => name.replace(BOILERPLATE, "");

/** A node's name, less boilerplate and the wrapping of a managed switch's `MF0;NAME:MODEL/SLOT/U1`. */
function shortName(node: FabricNode): string {
  // Nearly all of a large fabric's names have nothing to remove.
  if (!/[;=]|Mellanox/.test(node.name)) return node.name;
  const [, name, slot] = /^MF0;([^:]+):[^/]+((?:\/[^/]+)?)\/U1$/.exec(node.name) ?? [];
  return name === undefined ? withoutBoilerplate(node.name) : name + (slot ?? "");
}

/** A name and its ever shorter endings, since neighbours' names differ at the end. */
export function endingsOf(name: string): string[] {
  const words = [...name.matchAll(/(?<= |[/_-](?!.* ))[\p{L}\d]/gu)].map(({ index }) =>
    name.slice(index),
  );
  const number = /\d[\d-]*$/.exec(name)?.[0] ?? name;
  return [...new Set([name, ...words, number])].sort((a, b) => b.length - a.length);
}

/** A short name for each node. Where nodes share one, the end of the GUID tells them apart. */
export function labelsOf(nodes: readonly FabricNode[]): string[] {
  const named = nodes.map((node) => ({ name: shortName(node), guid: node.guid }));
  const uses = new Map<string, number>();
  for (const { name } of named) uses.set(name, (uses.get(name) ?? 0) + 1);
  return named.map(({ name, guid }) => (uses.get(name) === 1 ? name : `${name} ${guid.slice(-6)}`));
}

/** Writes hosts as Slurm does: `n[01-03,07], login`. */
export function compressHosts(hosts: readonly string[]): string {
  const runsByPrefix = new Map<string, { first: string; last: string }[]>();
  const unnumbered: string[] = [];
  for (const host of [...new Set(hosts)].sort(compareNames)) {
    const [, prefix, digits] = /^(.*?)(\d{1,15})$/s.exec(host) ?? [];
    if (prefix === undefined || digits === undefined) {
      unnumbered.push(host);
      continue;
    }
    const runs = runsByPrefix.get(prefix) ?? [];
    runsByPrefix.set(prefix, runs);
    const run = runs.at(-1);
    if (run && String(Number(run.last) + 1).padStart(run.first.length, "0") === digits)
      run.last = digits;
    else runs.push({ first: digits, last: digits });
  }
  const numbered = [...runsByPrefix].map(([prefix, runs]) => {
    const list = runs
      .map(({ first, last }) => (first === last ? first : `${first}-${last}`))
      .join(",");
    return /^\d+$/.test(list) ? prefix + list : `${prefix}[${list}]`;
  });
  return [...numbered, ...unnumbered].join(", ");
}
