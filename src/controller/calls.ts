import { randomUUID } from "node:crypto";
import type { OpenTask } from "./open-task.ts";

const asking = new WeakMap<OpenTask, Promise<boolean>>();

/** Holds a call that acts outside the write gate until the developer answers it. They are shown one at a time. */
export function askDeveloper(open: OpenTask, title: string, input: string, signal: AbortSignal): Promise<boolean> {
  const ask = () =>
    new Promise<boolean>((resolve) => {
      if (signal.aborted) return resolve(false);
      const deny = () => answer(false);
      function answer(allowed: boolean): void {
        signal.removeEventListener("abort", deny);
        open.live.call = undefined;
        resolve(allowed);
      }
      signal.addEventListener("abort", deny);
      open.live.call = { id: randomUUID(), title, input, answer };
      open.loop.publish();
    });
  const answered = (asking.get(open) ?? Promise.resolve(false)).then(ask);
  asking.set(open, answered);
  return answered;
}
