import { type Action, type Goal, nextAction } from "../task/goal.ts";
import { isBusy } from "../task/phase.ts";
import { startCheck } from "./finish/checks.ts";
import { accept } from "./finish/commit.ts";
import type { OpenTask } from "./open/open-task.ts";
import type { Ports } from "./ports.ts";
import { startTrial } from "./rehearsal/trial.ts";
import { generate, writeDrafts } from "./review/applying.ts";
import { reused } from "./review/reusing.ts";
import { diagnoseTrial, draftFile, type Started } from "./steps/start.ts";

/**
 * Carries out the task's goal until something has to be waited for. It ends the turn of a click, and that of every
 * result, so the task never looks idle between two actions.
 */
export async function pursue(open: OpenTask, ports: Ports): Promise<Started | undefined> {
  const { live } = open;
  let started: Started | undefined;
  // On the manual route a step does not count as busy, but the goal that started it must still wait for it.
  const isWaiting = ({ done }: Goal) => isBusy(open.task) || (done.length > 0 && open.task.authorization);
  while (live.goal && !isWaiting(live.goal)) {
    const { goal } = live;
    const action = nextAction(open.task, open.disk, goal);
    try {
      started = (action && (await carryOut(open, ports, action))) || started;
    } catch (error) {
      live.goal = undefined;
      throw error;
    }
    live.goal = action && { ...goal, done: [...goal.done, action] };
  }
  return started;
}

// biome-ignore lint/suspicious/noConfusingVoidType: most actions start no step, and their functions return nothing.
async function carryOut(open: OpenTask, ports: Ports, action: Action): Promise<Started | void> {
  switch (action.type) {
    case "write":
      return writeDrafts(open, ports.editor, action);
    case "generate":
      return generate(open, ports, action);
    case "draft":
      return draftFile(open, ports, action);
    case "reuse":
      return open.record(await reused(open, ports.editor, action.path, action.pace));
    case "trial":
      return startTrial(open, ports, action);
    case "diagnose":
      return diagnoseTrial(open, ports);
    case "check":
      return void (await startCheck(open, ports, action.check, "run"));
    case "accept":
      return accept(open, ports.log, "");
  }
}
