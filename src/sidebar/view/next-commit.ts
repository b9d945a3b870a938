import { hasDiff, waitingDrafts } from "../../task/drafts.ts";
import { changedSinceAcceptance } from "../../task/record.ts";
import { openTrial, resultOf } from "../../task/rehearsal.ts";
import { committedPaths, fileState, type Task, taskPaths } from "../../task/state.ts";
import { whyNot } from "../../task/why-not.ts";
import { plural } from "../../text/lines.ts";
import type { Action, Card } from "../protocol.ts";
import { action, withMessage } from "./buttons.ts";
import { type TaskFacts, undismissed } from "./facts.ts";
import { literal, named, present } from "./labels.ts";

const REASONS = {
  "same lines": (files: string) => `Your changes and the task's cannot be separated in ${files}.`,
  untracked: (files: string) => `You had not committed ${files} before this task, so the task's change needs yours.`,
  staged: (files: string) => `You have staged other changes to the task's lines in ${files}.`,
  hook: (files: string) => `A hook added your own changes in ${files}, so the commit was taken back.`,
  unseen: (files: string) => `A hook changed ${files} after the checks, so the commit was taken back.`,
};

/** Whether Apply and commit can be expected to reach the commit. */
export const mayCommit = (facts: TaskFacts) => suitsCommit(facts) && !whyNoCommit(facts);

/** Names the other work in the project that alone keeps Apply and commit from being offered. */
export function whyNoCommit(facts: TaskFacts): string | undefined {
  if (!suitsCommit(facts)) return undefined;
  const own = taskPaths(facts.task).filter((path) => holdsOwnWork(facts.task, path));
  if (own.length) return `Not every change in ${named(own)} is this task's, so the commit is a separate step.`;
  const { length } = undismissed(facts);
  if (!length) return undefined;
  return `${plural(length, "file")} changed outside the contract. Click Dismiss below to apply and commit in one step.`;
}

function suitsCommit({ task, disk, live }: TaskFacts): boolean {
  const trial = openTrial(task);
  return (
    live.subjects !== undefined &&
    !whyNot(task, disk, { type: "applyAndCommit" }) &&
    waitingDrafts(task).every(hasDiff) &&
    !(trial && resultOf(trial) === "failed")
  );
}

/** The file had uncommitted work before the task, or has been edited between the task's steps. */
function holdsOwnWork(task: Task, path: string): boolean {
  const { uncommitted, writes } = fileState(task, path);
  const [first, ...later] = task.drafts.filter((draft) => draft.path === path).map(({ origin }) => origin.before);
  const known = [first, ...writes.flatMap(({ by, after }) => (by === "outside" ? [] : [after]))];
  return Boolean(uncommitted) || later.some((hash) => !known.includes(hash));
}

/** The files that a commit stopped to ask about, until they are included or committed. */
export const openAsks = ({ commit, commitAsks = [], included }: Task) =>
  commit ? [] : commitAsks.filter(({ path }) => !included.includes(path));

/** An accepted task that has something to commit. `more` are the ways to go on without a commit. */
export function commitCard(facts: TaskFacts, more: Action[]): Card {
  const { task, disk, live } = facts;
  const { byHand = [], leftOut = [] } = live;
  const paths = committedPaths(task);
  const asks = openAsks(task);
  const own = [...new Set([...asks, ...leftOut.filter(({ flag }) => !flag)].map(({ path }) => path))];
  const offers = [...new Set([...byHand, ...own.filter((path) => paths.includes(path)).slice(0, 5), ...task.included])];
  const offer = (path: string) => {
    const included = !task.included.includes(path);
    const what = byHand.includes(path) ? literal(path) : `my changes in ${literal(path)}`;
    return action(`${included ? "Include" : "Leave out"} ${what}`, { type: "include", path, included });
  };
  const commit = withMessage(facts, "Commit", { type: "commit" });
  const everything = withMessage(facts, "Commit everything", { type: "commit", everything: true });
  const left = byHand.filter((path) => !paths.includes(path));
  const unwritten =
    left.length > 0 && `Written by you and not by this task, so left out unless you include it: ${named(left)}.`;
  if (asks.length && asks.every(({ why }) => why === "unseen"))
    return {
      title: "Commit the hook's changes too?",
      body: "Nothing is committed yet. The checks have not run on the hook's changes. You can read them in Source Control.",
      warnings: reasons(asks),
      primary: everything,
      actions: more,
    };
  if (asks.length) {
    const taken = [...new Set([...own, ...left])];
    return {
      title: "Commit your own changes too?",
      body: `Nothing is committed yet. "Commit everything" also takes your changes in ${named(taken, 8)}. You can commit from Source Control instead.`,
      warnings: reasons(asks),
      // The primary button lies where Commit did, so a second click there must not take the developer's work.
      primary: action("Try again", { type: "commit" }),
      secondary: everything,
      actions: [...(offers.length > 1 ? offers.map(offer) : []), ...more],
    };
  }
  const changed = changedSinceAcceptance(task, disk);
  return {
    title: "Accepted",
    body: `A commit takes ${paths.length ? `only ${named(paths)}` : "no file yet"}.`,
    warnings: present([
      ...commitWarnings(facts),
      changed.length > 0 && `Changed since you accepted: ${named(changed)}.`,
      unwritten,
    ]),
    primary: commit,
    actions: present([own.length > 0 && everything, ...offers.map(offer), ...more]),
  };
}

/** What a commit would leave out, or ask about. */
export function commitWarnings({ live: { leftOut = [], checkedWith } }: TaskFacts): string[] {
  return present([
    staysYours(leftOut.filter(({ ask, flag }) => !ask && !flag).map(({ path }) => path)),
    ...reasons(leftOut.flatMap(({ path, ask }) => (ask ? { path, why: ask } : []))),
    ...leftOut.map(({ path, flag }) => flag && `${literal(path)} is marked ${flag}, so git leaves it out.`),
    passedWith(checkedWith),
  ]);
}

export const staysYours = (paths: string[] = []) =>
  paths.length > 0 && `Your own changes in ${named(paths)} stay uncommitted.`;

export const passedWith = (paths: string[] = []) =>
  paths.length > 0 && `The checks passed with work that the commit leaves out, in ${named(paths)}.`;

const reasons = (asks: { path: string; why: keyof typeof REASONS }[]) =>
  [...Map.groupBy(asks, ({ why }) => why)].map(([why, all]) => REASONS[why](named(all.map(({ path }) => path))));
