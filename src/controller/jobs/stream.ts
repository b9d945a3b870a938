import { randomUUID } from "node:crypto";
import type { Progress } from "../../agent/agent.ts";
import type { IntentOf } from "../../task/intents.ts";
import { refuse } from "../../task/refusal.ts";
import { lastChars } from "../../text/cutting.ts";
import type { Consent, Live, Question, Stream } from "../live.ts";
import type { OpenTask } from "../open/open-task.ts";

// What the sidebar shows of a running job.

const SHOWN_CHARACTERS = 20_000;
const SHOWN_ACTIVITIES = 100;

export function addTo(stream: Stream, progress: Progress): void {
  stream.retry = progress.type === "retry" ? progress.text : undefined;
  // A retry starts the reply again, so drop the text of the failed try.
  if (progress.type === "retry") stream.text = "";
  if (progress.type === "text") stream.text = lastChars(stream.text + progress.text, SHOWN_CHARACTERS);
  if (progress.type === "activity") {
    stream.activity = [...stream.activity, progress.text].slice(-SHOWN_ACTIVITIES);
    stream.text &&= `${stream.text.trimEnd()}\n\n`;
  }
}

/** Resolves to undefined if the developer declines, or if the job ends first. */
export function askDeveloper({ live, publish }: OpenTask, question: Question, signal: AbortSignal) {
  return new Promise<Consent | undefined>((resolve) => {
    if (signal.aborted) return resolve(undefined);
    const id = randomUUID();
    const deny = () => answer();
    function answer(consent?: Consent): void {
      signal.removeEventListener("abort", deny);
      live.questions = live.questions.filter((each) => each.id !== id);
      resolve(consent);
    }
    signal.addEventListener("abort", deny);
    live.questions = [...live.questions, { id, ...question, answer }];
    publish();
  });
}

/** Sessions that run side by side may ask the same thing, and one answer then holds for all of them. */
export function answerQuestion(live: Live, { allowed, always, network }: IntentOf<"answerCall">): void {
  const [first = refuse("No call is waiting."), ...others] = live.questions;
  const isForAllCommands = allowed && always && first.kind === "try";
  live.allowsCommands ||= isForAllCommands;
  first.answer(allowed ? { network } : undefined);
  if (isForAllCommands || first.kind === "dependencies" || first.kind === "spending")
    for (const other of others) if (other.kind === first.kind) other.answer(allowed ? {} : undefined);
}
