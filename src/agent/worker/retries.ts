import { setTimeout as sleep } from "node:timers/promises";
import type { Host } from "../protocol.ts";

export const MOST_RETRIES = 3;
/** If the provider asks for a longer wait, end the step and let the developer decide. */
export const LONGEST_WAIT_MS = 300_000;
/** The countdown is updated this rarely because a screen reader speaks every update. */
const TOLD_EVERY_MS = 10_000;

/** Counts the wait down on screen. A stop ends it early. */
export async function countDown({ signal, onProgress }: Host, why: string, ms: number): Promise<void> {
  let left = ms;
  do {
    const when = left >= 1000 ? ` in ${Math.ceil(left / 1000)} s` : "";
    onProgress({ type: "retry", text: `${why} Trying again${when}.` });
    const step = left % TOLD_EVERY_MS || Math.min(left, TOLD_EVERY_MS);
    await sleep(step, undefined, { signal }).catch(() => {});
    left -= step;
  } while (left > 0 && !signal.aborted);
  if (ms >= 1000) onProgress({ type: "retry", text: `${why} Trying again.` });
}
