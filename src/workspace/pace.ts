import { setImmediate } from "node:timers/promises";

const TURN_MS = 4;
let restedAt = 0;

/** Lets the extension host run when this turn has been long enough. Call it between bounded pieces of work. */
export async function pace(): Promise<void> {
  if (performance.now() - restedAt < TURN_MS) return;
  await setImmediate();
  restedAt = performance.now();
}

/** Covers the range from 0 to `count` in slices, pacing between them. */
export async function inSlices(count: number, work: (from: number, to: number) => void, size = 1024): Promise<void> {
  for (let from = 0; from < count; from += size) {
    work(from, Math.min(count, from + size));
    await pace();
  }
}
