import { setTimeout as sleep } from "node:timers/promises";
import { codeOf } from "./errors.ts";

const PAUSES_MS = [20, 40, 80, 160, 320, 640, 1280];

/**
 * On Windows a virus scanner or an indexer opens each new file for a moment, and meanwhile it cannot be renamed, linked
 * or deleted. That also reaches WSL and network shares, so every platform tries again.
 */
export async function onceReleased<T>(attempt: () => Promise<T>): Promise<T> {
  for (const pause of PAUSES_MS) {
    try {
      return await attempt();
    } catch (error) {
      if (!["EPERM", "EACCES", "EBUSY"].includes(codeOf(error) ?? "")) throw error;
    }
    await sleep(pause);
  }
  return attempt();
}
