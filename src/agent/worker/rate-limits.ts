import type { Host, WorkerTurn } from "../protocol.ts";
import { countDown } from "./retries.ts";

interface Wait {
  why: string;
  until: number;
}

/** The running turns by provider and address, and the wait that they share. */
const addresses = new Map<string, { turns: Set<WorkerTurn>; wait?: Wait }>();

export type RateLimit = ReturnType<typeof joinRateLimit>;

/**
 * Makes the turns that use one provider and address wait together. The wait is forgotten when the last of them ends, so
 * a developer who stops everything and starts again, perhaps with another key, is not held up.
 */
export function joinRateLimit(turn: WorkerTurn, host: Host) {
  const key = JSON.stringify([turn.model.provider, turn.model.baseUrl]);
  const shared = addresses.get(key) ?? { turns: new Set() };
  addresses.set(key, shared);
  shared.turns.add(turn);
  let served: Wait | undefined;

  function leave() {
    if (shared.turns.delete(turn) && shared.turns.size === 0) addresses.delete(key);
  }
  // A stopped turn may still be winding down when the next one starts.
  host.signal.addEventListener("abort", leave);

  return {
    leave,
    /** Holds the other turns back. The caller does its own waiting. */
    holdOthers(why: string, ms: number) {
      const until = performance.now() + ms;
      if (shared.wait && shared.wait.until >= until) return;
      served = { why, until };
      shared.wait = served;
    },
    /** Counts down what is left of another turn's wait, and of any longer one that starts meanwhile. */
    async waitForOthers() {
      while (shared.wait && shared.wait !== served && !host.signal.aborted) {
        served = shared.wait;
        const left = Math.ceil(served.until - performance.now());
        if (left > 0) await countDown(host, served.why, left);
      }
    },
  };
}
