import { randomUUID } from "node:crypto";
import type { Progress } from "../../agent/agent.ts";
import type { Live, Question, Stream } from "../live.ts";

// What the sidebar shows of a running step.

const SHOWN_CHARACTERS = 20_000;
const SHOWN_ACTIVITIES = 100;

export function streamTo(live: Live, publish: () => void): (progress: Progress) => void {
  const stream: Stream = { text: "", activity: [] };
  live.stream = stream;
  return (progress) => {
    stream.retry = progress.type === "retry" ? progress.text : undefined;
    // A retry starts the reply again, so drop the text of the failed try.
    if (progress.type === "retry") stream.text = "";
    if (progress.type === "text") stream.text = (stream.text + progress.text).slice(-SHOWN_CHARACTERS);
    if (progress.type === "activity") {
      stream.activity = [...stream.activity, progress.text].slice(-SHOWN_ACTIVITIES);
      stream.text &&= `${stream.text.trimEnd()}\n\n`;
    }
    publish();
  };
}

/** Asks the developer to allow a call that could change something, such as a command or an MCP tool. */
export type Ask = (question: Question, signal: AbortSignal) => Promise<boolean>;

/** A step's calls are shown one at a time. */
export function asker(live: Live, publish: () => void): Ask {
  let last = Promise.resolve(false);
  const ask: Ask = (question, signal) =>
    new Promise((resolve) => {
      if (signal.aborted) return resolve(false);
      const deny = () => answer(false);
      function answer(allowed: boolean): void {
        signal.removeEventListener("abort", deny);
        live.call = undefined;
        resolve(allowed);
      }
      signal.addEventListener("abort", deny);
      live.call = { id: randomUUID(), ...question, answer };
      publish();
    });
  return (...call) => (last = last.then(() => ask(...call)));
}
