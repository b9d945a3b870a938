import { readdir, readFile, statfs } from "node:fs/promises";
import { limits } from "../../limits.ts";
import { fewAtOnce } from "../git/marks.ts";
import type { Sign } from "./faults.ts";
import type { Layout } from "./layout.ts";

// Nobody has reviewed the code that a rehearsal runs, so it may hang, fill the disk or start processes without end.

export interface WatchLimits {
  ms: number;
  bytes?: number;
  threads?: number;
}

const LOOK_MS = 100;
const LAST_BYTES = 64 * 2 ** 20;

/**
 * Aborts, with a sign as the reason, when a limit is passed. Looking at the whole machine costs next to nothing, so it
 * counts the command's own share only when the machine's total has grown by that much. `mark` is in the command's variables.
 */
export async function watch(disk: Layout["disk"], mark: Record<string, string>, wish: WatchLimits) {
  const { ms, bytes = limits.rehearsalBytes, threads = limits.rehearsalThreads } = wish;
  const abort = new AbortController();
  const start = await machine(disk.folder);
  const mayWrite = Math.min(bytes, start.free / 2);
  const countAt = { free: start.free - mayWrite, threads: start.threads + threads };
  const ended = (cause: string, because: string, isOfPlace?: true) =>
    abort.abort({ cause, text: `It was ended, because ${because}.`, isOfPlace } satisfies Sign);

  async function look(): Promise<void> {
    const now = await machine(disk.folder);
    if (now.free < countAt.free) {
      const left = mayWrite - (await disk.written());
      if (left < 0) ended("writes", `it was filling the disk: it wrote over ${Math.round(mayWrite / 2 ** 20)} MB`);
      countAt.free = now.free - Math.max(left, mayWrite / 10);
    }
    if (now.free < LAST_BYTES) ended("full", "the disk is full. Free some space, and rehearse again", true);
    if (now.threads > countAt.threads) {
      const left = threads - (await threadsWith(mark));
      if (left < 0) ended("threads", `it started over ${threads} processes and threads`);
      countAt.threads = now.threads + Math.max(left, threads / 10);
    }
  }
  let looking: Promise<unknown> | undefined;
  const looks = setInterval(() => {
    looking ??= look()
      .catch(() => {})
      .then(() => (looking = undefined));
  }, LOOK_MS);
  const time = ms < 120_000 ? `${ms / 1000} seconds` : `${ms / 60_000} minutes`;
  const deadline = setTimeout(() => ended("time", `it was still running after ${time}`), ms);
  function end(): void {
    clearInterval(looks);
    clearTimeout(deadline);
  }
  return { signal: abort.signal, end };
}

const textOf = (path: string) => readFile(path, "utf8").catch(() => "");

/** Only Linux says how many threads it has. */
async function machine(folder: string) {
  const [disk, load] = await Promise.all([statfs(folder), textOf("/proc/loadavg")]);
  return { free: disk.bavail * disk.bsize, threads: Number(/\/(\d+)/.exec(load)?.[1] ?? 0) };
}

async function threadsWith(mark: Record<string, string>): Promise<number> {
  const variable = Object.entries(mark).flat().join("=");
  const processes = (await readdir("/proc")).filter((name) => /^\d+$/.test(name));
  const counts = await fewAtOnce(processes, async (id) =>
    (await textOf(`/proc/${id}/environ`)).includes(variable)
      ? (await readdir(`/proc/${id}/task`).catch(() => [])).length
      : 0,
  );
  return counts.reduce((sum, count) => sum + count, 0);
}
