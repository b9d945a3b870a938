import { readFile, statfs } from "node:fs/promises";
import { limits } from "../../limits.ts";
import { isPassing } from "../../text/failing-lines.ts";
import type { CommandResult } from "../programs/command.ts";
import type { Place } from "./place.ts";

// Nobody has reviewed the code that a rehearsal runs, so it may hang, fill the disk or start processes without end.

export interface WatchLimits {
  ms: number;
  bytes?: number;
  threads?: number;
}

const LOOK_MS = 100;

/** Aborts, with a sentence as the reason, when a limit is passed. It looks at the whole machine, which costs next to nothing. */
export async function watch(folder: string, wish: WatchLimits) {
  const { ms, bytes = limits.rehearsalBytes, threads = limits.rehearsalThreads } = wish;
  const abort = new AbortController();
  const first = await machine(folder);
  const mayWrite = Math.min(bytes, first.free / 2);
  const ended = (because: string) => abort.abort(`It was ended, because ${because}.`);

  const looks = setInterval(async () => {
    const now = await machine(folder).catch(() => first);
    if (first.free - now.free > mayWrite)
      ended(`it was filling the disk: it wrote over ${Math.round(mayWrite / 2 ** 20)} MB`);
    if (now.threads - first.threads > threads) ended(`it started over ${threads} processes and threads`);
  }, LOOK_MS);
  const time = ms < 120_000 ? `${ms / 1000} seconds` : `${ms / 60_000} minutes`;
  const deadline = setTimeout(() => ended(`it was still running after ${time}`), ms);
  function end(): void {
    clearInterval(looks);
    clearTimeout(deadline);
  }
  return { signal: abort.signal, end };
}

/** Only Linux says how many threads it has. */
async function machine(folder: string) {
  const [disk, load] = await Promise.all([statfs(folder), readFile("/proc/loadavg", "utf8").catch(() => "")]);
  return { free: disk.bavail * disk.bsize, threads: Number(/\/(\d+)/.exec(load)?.[1] ?? 0) };
}

const NO_NETWORK =
  /ENETUNREACH|EAI_AGAIN|network is unreachable|could(?: not|n't) resolve host|failure in name resolution|dial tcp: lookup|UnknownHostException|Unknown host \S+\.\w/i;

/** What the output of a failed command says about the sandbox itself. */
export function troubleIn({ exitCode, output }: CommandResult, place: Place): string | undefined {
  if (exitCode === 0 || place.kind !== "sandbox") return undefined;
  if (output.startsWith("bwrap: "))
    return 'The sandbox did not start. Set taskContract.rehearsal.mode to "copy" to do without it.';
  if (!place.network && output.split("\n").some((line) => NO_NETWORK.test(line) && !isPassing(line)))
    return "It seems to need the network, and the sandbox has none. To open it, turn on taskContract.rehearsal.network.";
  if (output.includes("Value too large for defined data type"))
    return "The sandbox can change only files that belong to you and to your own group. Change the files' group.";
  return undefined;
}
