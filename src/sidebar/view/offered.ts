import { awaitedJob, stepOf } from "../../task/jobs.ts";
import { withoutOldPaths } from "../../task/moves.ts";
import { phaseOf } from "../../task/phase.ts";
import { inForce, shownRevision, type Task, writtenPaths } from "../../task/state.ts";
import { whyNot } from "../../task/why-not.ts";
import { type Action, type Card, type Click, isGesture, type TaskView } from "../protocol.ts";
import { ASK, abandon, action, askForChange } from "./buttons.ts";
import type { TaskFacts } from "./facts.ts";
import { present } from "./labels.ts";

/** These take something back, so they come last in the menu, and never become the primary button by themselves. */
const TAKING_BACK: Click["type"][] = ["undo", "askUndoTask", "reject", "rejectContract", "abandon", "stop"];

const takesBack = ({ send }: Action) => TAKING_BACK.includes(send.type);

/**
 * The view with each action once, where it first comes, and without those that the controller would refuse. If the
 * primary one goes, the next takes its place.
 */
export function withOffered(facts: TaskFacts, view: TaskView): TaskView {
  const { task, disk } = facts;
  const shown = new Set<string>();
  function isOffered(each: Action): boolean {
    const key = keyOf(task, each);
    if (shown.has(key) || (!isGesture(each.send) && whyNot(task, disk, each.send))) return false;
    shown.add(key);
    return true;
  }
  const card = view.next;
  const primary = card.primary && [card.primary, ...card.actions.filter((each) => !takesBack(each))].find(isOffered);
  const secondary = present([card.secondary]).find(isOffered);
  const links = card.links?.filter(isOffered);
  const menu = [...card.actions, ...common(facts, card)].filter(isOffered);
  const last = menu.filter(takesBack).map((each, at) => (at ? each : { ...each, isApart: true }));
  return {
    ...view,
    next: { ...card, primary, secondary, links, actions: [...menu.filter((each) => !takesBack(each)), ...last] },
    sections: view.sections.map((section) => ({
      ...section,
      rows: section.rows?.map((row) => ({
        ...row,
        tools: row.tools?.filter(isOffered),
        actions: row.actions?.filter(isOffered),
      })),
      actions: section.actions?.filter(isOffered),
    })),
  };
}

/** An Undo of a batch of one file is that file's Undo. */
function keyOf({ lastBatch }: Task, { send, ask }: Action): string {
  const path = send.type === "undo" && !send.path && lastBatch.length === 1 && { path: lastBatch[0] };
  return JSON.stringify([{ ...send, ...path }, ask?.field]);
}

/** What every menu has. Ask for a change is on each card that can come while its box is being typed in. */
function common(facts: TaskFacts, { primary, secondary, actions }: Card): Action[] {
  const { task, live } = facts;
  const phase = phaseOf(task);
  if (!shownRevision(task) || phase === "manual" || live.undo) return [];
  const own = present([primary, secondary, ...actions]);
  const isAsking = own.some(({ label, send, ask }) => label === ASK || (ask && send.type === "reply"));
  const ask = !isAsking && askForChange(facts);
  if (phase === "working") {
    const job = awaitedJob(task);
    const isDrafting = ["trial", "WRITE", "DIAGNOSE"].includes(stepOf(task, job?.id)?.kind ?? job?.kind ?? "");
    return present([isDrafting && ask]);
  }
  const written = withoutOldPaths(task, writtenPaths(task));
  const isUndoneAlready = own.some(({ send }) => {
    if (send.type !== "undo") return false;
    const undone = send.path ? [send.path] : task.lastBatch;
    return written.every((path) => undone.includes(path));
  });
  return present([
    ask,
    written.length > 0 && !isUndoneAlready && action("Undo all…", { type: "askUndoTask" }),
    inForce(task) && abandon,
  ]);
}
