import { setAside } from "../../task/drafts.ts";
import { withoutOldPaths } from "../../task/moves.ts";
import { plural } from "../../text/lines.ts";
import type { Action, Click, Gesture } from "../protocol.ts";
import { routeOf, type TaskFacts } from "./facts.ts";
import { named } from "./labels.ts";

export const action = (label: string, send: Click, icon?: string): Action => ({ label, send, icon });

export const stop = action("Stop", { type: "stop" }, "debug-stop");

export const command = (label: string, name: Extract<Gesture, { type: "command" }>["name"], icon?: string) =>
  action(label, { type: "command", name }, icon);

/** A button with a text box, whose text goes into `field` of what it sends. */
export const asking = (
  label: string,
  send: Click,
  field: string,
  question: string,
  more?: Partial<Action["ask"]>,
): Action => ({
  label,
  send,
  ask: { field, label: question, ...more },
});

export const replyBox = (facts: TaskFacts, label: string, question: string) =>
  asking(label, { type: "reply", text: "", route: routeOf(facts) }, "text", question);

export const askForChange = (facts: TaskFacts) =>
  replyBox(facts, "Ask for a change", "What should change in the task?");

export const addNote = asking("Add a note", { type: "note", text: "" }, "text", "A note for the sessions that follow");

export const writeAgain = (facts: TaskFacts, path: string) =>
  asking(
    "Write again",
    { type: "authorize", route: routeOf(facts), path },
    "feedback",
    "What should be different? (optional)",
    { optional: true },
  );

export const report = (index: number, passed: boolean) =>
  asking(
    passed ? "Report as passed" : "Report as failed",
    { type: "reportCheck", index, passed, note: "" },
    "note",
    "What did you check, or where did the result come from?",
  );

/** A move counts as one file. */
export function undoLastBatch({ task }: TaskFacts): Action | false {
  const paths = withoutOldPaths(task, [...new Set(task.lastBatch)]);
  return (
    paths.length > 0 &&
    action(`Undo ${paths.length > 1 ? plural(paths.length, "file") : named(paths)}`, { type: "undo" })
  );
}

/** The ways back to a proposal that was set aside. */
export function earlierProposal({ task }: TaskFacts, path: string): Action[] {
  const draft = setAside(task, path);
  if (!draft) return [];
  const what = draft.proposal.edited ? "your edited proposal" : "the earlier proposal";
  return [
    action(`Reuse ${what}`, { type: "reuse", path }),
    action(`Show ${what}`, { type: "showProposal", step: draft.step }),
  ];
}

/** The answer is an amendment, which waits for approval. */
export const askForCommand = (command: string, why = "") =>
  action("Ask the model for another command", {
    type: "reply",
    route: "session",
    plan: true,
    text: `This command gave no result: ${command}\n${why}\nPropose another in its place, and leave the rest of the contract as it is.`,
  });
