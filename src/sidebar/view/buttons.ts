import { offeredMessage } from "../../task/commit-message.ts";
import { draftFor, isOutdated, setAside } from "../../task/drafts.ts";
import { isBusy } from "../../task/jobs.ts";
import { withoutOldPaths } from "../../task/moves.ts";
import { isUnderTcaf } from "../../task/state.ts";
import { isEditable } from "../../task/threads.ts";
import { plural } from "../../text/lines.ts";
import type { Action, Click, Gesture } from "../protocol.ts";
import { mayDraft, routeOf, type TaskFacts } from "./facts.ts";
import { literal, named } from "./labels.ts";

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

export const ASK = "Ask for a change";

/** While the drafts are being made, it is a note for the sessions that are still to come. */
export const askForChange = (facts: TaskFacts) =>
  isBusy(facts.task)
    ? asking(ASK, { type: "note", text: "" }, "text", "What should change?")
    : replyBox(facts, ASK, "What should change?");

/** For one file. On a draft it is a comment, so that the model edits that draft and keeps the rest of it. */
export function askAbout(facts: TaskFacts, path: string): Action {
  const draft = draftFor(facts.task, path);
  const question = `What should change in ${path}?`;
  return draft && isEditable(draft) && mayDraft(facts) && !isOutdated(facts.disk, draft)
    ? asking(ASK, { type: "comment", path, text: "" }, "text", question, { submit: "Add the comment" })
    : asking(ASK, draftAgain(facts, path).send, "feedback", question, { optional: true });
}

export const draftAgain = (facts: TaskFacts, path: string) =>
  action(`${routeOf(facts) === "manual" ? "Copy the step for" : "Draft"} ${literal(path)} again`, {
    type: "authorize",
    route: routeOf(facts),
    path,
  });

export const dropDraft = (path: string) => action("Drop the draft", { type: "skip", path });

export const abandon = action("Abandon", { type: "abandon" });

/** TCAF calls the step VALIDATE, and asks for it. */
export function secondOpinion(facts: TaskFacts): Action {
  const route = routeOf(facts);
  const [here, byHand] = isUnderTcaf(facts.task)
    ? ["Validate", "Copy the VALIDATE step"]
    : ["Get a second opinion", "Copy the step for a second opinion"];
  return action(route === "manual" ? byHand : here, { type: "validate", route });
}

export const withMessage = ({ task, live }: TaskFacts, label: string, send: Click) =>
  asking(label, send, "message", "Commit message", { value: offeredMessage(task, live.subjects) });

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

/** The ways back to a draft that was set aside. */
export function earlierDraft({ task }: TaskFacts, path: string): Action[] {
  const draft = setAside(task, path);
  if (!draft) return [];
  const what = draft.proposal.edited ? "your edited draft" : "the earlier draft";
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
