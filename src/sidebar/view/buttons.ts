import { setAside } from "../../task/proposals.ts";
import type { Action, Click, Gesture } from "../protocol.ts";
import { routeOf, type TaskFacts } from "./facts.ts";

export const action = (label: string, send: Click, icon?: string): Action => ({ label, send, icon });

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

/** The ways back to a proposal that was set aside. */
export function earlierProposal({ task }: TaskFacts, path: string): Action[] {
  const step = setAside(task, path);
  if (!step) return [];
  const what = step.proposal?.edited ? "your edited proposal" : "the earlier proposal";
  return [
    action(`Reuse ${what}`, { type: "reuse", path }),
    action(`Show ${what}`, { type: "showProposal", step: step.id }),
  ];
}
