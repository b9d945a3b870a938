import { setTimeout as sleep } from "node:timers/promises";

/** Asks `condition` until it gives something truthy, and returns that. A throw, such as an assertion's, means not yet. */
export async function until(what, condition, timeoutMs = 90_000) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    let cause;
    try {
      const value = await condition();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline)
      throw new Error(`Gave up waiting for ${what}. ${cause?.message ?? ""}`.trim(), { cause });
    await sleep(50);
  }
}
