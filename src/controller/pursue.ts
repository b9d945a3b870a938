import type { Action, Goal } from "../task/goal.ts";
import { jobsAhead, nextActions } from "../task/next-actions.ts";
import { commitIfPassed } from "./finish/committing.ts";
import { startCheck } from "./jobs/check.ts";
import { generate } from "./jobs/command.ts";
import { accept } from "./jobs/commit.ts";
import { startExperiments } from "./jobs/experiments.ts";
import type { Started } from "./jobs/run-job.ts";
import { startTrial } from "./jobs/trial.ts";
import type { OpenTask } from "./open/open-task.ts";
import type { Ports } from "./ports.ts";
import { writeDrafts } from "./review/applying.ts";
import { answerComments } from "./review/commenting.ts";
import { reuse } from "./review/reusing.ts";
import { diagnoseTrial, draftFile } from "./steps/start.ts";

/**
 * Carries out the task's goal until something has to be waited for. It ends the turn of a click, and that of every
 * result, so the task never looks idle between two actions. Returns the job that it started last.
 */
export async function pursue(open: OpenTask, ports: Ports): Promise<Started | undefined> {
  const { live } = open;
  let last: Started | undefined;
  for (let { goal } = live; goal; { goal } = live) {
    const actions = nextActions(open.task, open.disk, goal);
    try {
      for (const action of actions) {
        const started = (await carryOut(open, ports, action, goal)) || undefined;
        goal.started.push({ ...action, job: started?.job });
        last = started ?? last;
      }
    } catch (error) {
      // The sessions that run may finish. The action is tried again then, so that its refusal is what stays on screen.
      if (jobsAhead(open.task, goal).length) break;
      live.goal = undefined;
      throw error;
    }
    if (actions.length) continue;
    if (jobsAhead(open.task, goal).length) break;
    live.goal = undefined;
  }
  return last;
}

// biome-ignore lint/suspicious/noConfusingVoidType: some actions start no job, and their functions return nothing.
async function carryOut(open: OpenTask, ports: Ports, action: Action, { name: goal }: Goal): Promise<Started | void> {
  switch (action.type) {
    case "write":
      return writeDrafts(open, ports.editor, action);
    case "generate":
      return generate(open, ports, action);
    case "draft":
      return draftFile(open, ports, { ...action, goal });
    case "reuse":
      return reuse(open, ports.editor, action.path, goal);
    case "answer":
      return answerComments(open, ports, action.path, goal);
    case "commit":
      return commitIfPassed(open, ports);
    case "trial":
      return startTrial(open, ports, action);
    case "diagnose":
      return diagnoseTrial(open, ports);
    case "experiments":
      return startExperiments(open, ports, false);
    case "check":
      return startCheck(open, ports, action.check, "run");
    case "accept":
      return accept(open, ports.log, "");
  }
}
