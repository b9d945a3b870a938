import { randomUUID } from "node:crypto";
import { waitingDrafts, withParents } from "../../task/drafts.ts";
import type { EventOf, TaskEvent } from "../../task/events.ts";
import { brokenBy } from "../../task/rehearsal.ts";
import type { Task } from "../../task/state.ts";
import { compareRuns, isPass, ranNoTest, storedTests, whyNoTest } from "../../task/test-results.ts";
import type { Trial } from "../../task/values.ts";
import { faultIn } from "../../workspace/rehearsal/faults.ts";
import type { Place } from "../../workspace/rehearsal/place.ts";
import type { StageResult } from "../../workspace/rehearsal/stage.ts";

/** One command on the drafts and, if it fails, without them. `unmade` is a file that a generator failed to make. */
export interface Played {
  command: string;
  isGenerator: boolean;
  result: StageResult;
  without?: StageResult;
  unmade?: string;
}

type Run = Trial["runs"][number];

/** A command's result as it is recorded, with the fault of the place if there is one. */
export function judged({ command, result, without, unmade }: Played): Run {
  const stored = ({ signs, tests, ...rest }: StageResult) => ({ ...rest, tests: storedTests(tests) });
  const noTest = ranNoTest(result) ? ({ text: whyNoTest(result.tests), cure: "command" } as const) : undefined;
  const fault = unmade
    ? { text: `It did not make ${unmade}.`, cure: undefined }
    : (faultIn(asExit(result), without && asExit(without)) ?? noTest);
  return {
    command,
    ...stored(result),
    ...(without && !isPass(result) && { without: stored(without) }),
    compared: without && compareRuns(command, without, result),
    ...(fault && { trouble: fault.text, cure: fault.cure }),
    // The drafts made it hang or the like, and its output does not say so.
    ...(!fault && result.exitCode === null && { output: `${result.output}\n${result.signs[0]?.text ?? ""}`.trim() }),
  };
}

/** The cause is not known, so the cure is the smallest step towards a real run that is still left. */
export function passesForReal(place: Place, hidden: string[] = []): Pick<Run, "trouble" | "cure"> {
  const trouble = `Without the drafts it passes in your project and fails in the ${place.kind}, so the ${place.kind} is at fault.`;
  if (place.kind === "copy") return { trouble, cure: "apply" };
  return { trouble, cure: hidden.length && !place.secrets ? "secrets" : place.network ? "copy" : "network" };
}

/** If the repairs before this trial only broke more, they are taken back, and the result from before them stands. */
export function withoutWorseRepair(task: Task, result: EventOf<"rehearsed">): TaskEvent[] {
  const { trial } = result;
  const before = trial.round ? task.trials.at(-1) : undefined;
  const broken = before?.survey === trial.survey ? brokenBy(before, trial) : [];
  if (!before || !broken.length) return [result];
  const drafts = waitingDrafts(task);
  const takenBack: TaskEvent[] = [];
  for (const draft of drafts.filter(
    ({ path, proposal }) => !proposal.command && proposal.after !== before.hashes[path],
  )) {
    const [repair, parent] = withParents(task, draft).slice(draft.by === "formatter" ? 1 : 0);
    if (repair?.by !== "repair" || !parent || parent.proposal.after !== before.hashes[draft.path]) return [result];
    takenBack.push({
      type: "draftChanged",
      id: randomUUID(),
      parent: draft.id,
      by: "taking back",
      proposal: parent.proposal,
    });
  }
  const { job, at, steps, changes, ...standing } = before;
  const made = Object.fromEntries(Object.keys(result.made).map((path) => [path, before.hashes[path] ?? ""]));
  return takenBack.length
    ? [
        ...takenBack,
        { ...result, made, trial: { ...standing, round: trial.round, brokenByRepair: broken.slice(0, 200) } },
      ]
    : [result];
}

/** A pipe can hide the exit code of a run in which a test failed. */
export const asExit = (result: StageResult): StageResult =>
  result.exitCode === 0 && !isPass(result) && !ranNoTest(result) ? { ...result, exitCode: 1 } : result;
