import { setImmediate } from "node:timers/promises";

const TURN_MS = 4;
let restedAt = 0;
let lastTurn = Promise.resolve();

/** Lets the extension host run when this turn has been long enough. Call it between bounded pieces of work. */
export async function pace(): Promise<void> {
  if (performance.now() - restedAt < TURN_MS) return;
  await ownTurn();
  restedAt = performance.now();
}

/** Resolves in a turn of the event loop that no other caller has. For work that cannot pause, such as starting a process. */
export function ownTurn(): Promise<void> {
  lastTurn = lastTurn.then(() => setImmediate());
  return lastTurn;
}

/** Covers the range from 0 to `count` in slices, pacing between them. */
export async function inSlices(count: number, work: (from: number, to: number) => void, size = 1024): Promise<void> {
  for (let from = 0; from < count; from += size) {
    work(from, Math.min(count, from + size));
    await pace();
  }
}
