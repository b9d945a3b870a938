import { basename } from "node:path";
import { offeredMessage } from "../../task/commit-message.ts";
import { outcomeSoFar, shortfalls } from "../../task/progress.ts";
import { refuse } from "../../task/refusal.ts";
import { unseenGenerated } from "../../task/rehearsal.ts";
import { recentSubjects } from "../../workspace/git/standing.ts";
import { accept, commit, workLeftOut } from "../jobs/commit.ts";
import type { Started } from "../jobs/run-job.ts";
import type { OpenTask } from "../open/open-task.ts";
import { outsideChanges } from "../open/side-effects.ts";
import type { Ports } from "../ports.ts";

// The two ends of Apply and commit. The drafts are written and checked in between, as after Apply all.

/** Stores the message, so that it is offered again if the commit is not reached. */
export async function prepareCommit(open: OpenTask, given?: string): Promise<void> {
  const { task } = open;
  const subjects = (await recentSubjects(task.root)) ?? refuse(`${basename(task.root)} is in no git repository.`);
  const message = given ?? offeredMessage(task, subjects);
  if (!message.trim()) refuse("Type a commit message.");
  await open.record([{ type: "committing", message }]);
}

/** Commits only what the developer has seen and the checks have passed. Otherwise it says why not. */
export async function commitIfPassed(open: OpenTask, { log }: Ports): Promise<Started> {
  const [outside, own] = await Promise.all([outsideChanges(open, log), workLeftOut(open), open.readProject()]);
  const { task, disk } = open;
  const outputs = task.evidence.flatMap(({ markedOutputs = [] }) => markedOutputs);
  const others = outside.filter(({ path, mark }) => task.dismissedOutside[path] !== mark && !outputs.includes(path));
  const about = (paths: string[], words: (named: string) => string) =>
    paths.length
      ? [words(paths.slice(0, 5).join(", ") + (paths.length > 5 ? ` and ${paths.length - 5} more` : ""))]
      : [];
  const pathsOf = (files: { path: string }[]) => files.map(({ path }) => path);
  const outcome = outcomeSoFar(task, disk);
  const reasons = [
    ...(outcome === "PASS" ? [] : [shortfalls(task, disk).join(", and ") || `the outcome is ${outcome}`]),
    ...about(unseenGenerated(task, disk), (named) => `no diff showed ${named} as the command has made it`),
    ...about(pathsOf(own), (named) => `the commit would leave out work of yours in ${named}`),
    ...about(pathsOf(others), (named) => `${named} changed outside the contract`),
  ];
  if (reasons.length) refuse(`The drafts are applied. Nothing was committed, because ${reasons.join(", and ")}.`);
  await accept(open, log, "");
  return commit(open, { isExact: true });
}
