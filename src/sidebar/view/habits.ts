import { filesToWrite, isCollecting } from "../../task/drafts.ts";
import { isUnderTcaf, type Task } from "../../task/state.ts";
import type { Click } from "../protocol.ts";
import type { Habits, TaskFacts } from "./facts.ts";
import { mayCommit } from "./next-commit.ts";
import { mayRehearse } from "./next-rehearse.ts";

/** What a click says about the developer's habits. It says nothing where they had no choice. */
export function habitsIn(click: Click, facts: TaskFacts): Habits | undefined {
  if (click.type === "accept") return click.reason ? undefined : { commit: click.message !== undefined };
  if (click.type === "applyAndCommit") return { applyAndCommit: true };
  if (click.type === "apply" || click.type === "applyAll")
    return mayCommit(facts) ? { applyAndCommit: false } : undefined;
  if (click.type === "rehearse" || (click.type === "approve" && click.goal === "rehearse")) return { rehearse: true };
  const pace = paceIn(click, facts.task);
  return click.type === "approve" && click.goal && mayRehearse(facts) ? { ...pace, rehearse: false } : pace;
}

function paceIn(click: Click, task: Task): Habits | undefined {
  if (isUnderTcaf(task) || isCollecting(task) || task.evidence.length || filesToWrite(task).length < 2)
    return undefined;
  if (click.type === "draftAll" || (click.type === "approve" && click.goal === "draftAll")) return { draftAll: true };
  const route =
    click.type === "approve" ? click.goal && click.route : click.type === "authorize" && !click.path && click.route;
  return route === "session" ? { draftAll: false } : undefined;
}
