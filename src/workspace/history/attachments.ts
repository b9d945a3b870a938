import { limits } from "../../limits.ts";
import { sendable } from "../reading/door.ts";
import type { Target } from "../target.ts";
import { type Base, branchesOf, describeBranch } from "./base.ts";
import { changesBetween, changesSince } from "./changes.ts";
import { type History, historyOf, limitedTo } from "./history.ts";
import { commitsIn, logView, subjectOf } from "./log.ts";
import { patchesOf } from "./patches.ts";
import { cutTo, sizeOf } from "./room.ts";
import { showView } from "./show.ts";

export type GitSubject = "uncommitted" | "branch" | { commit: string };

export interface GitOffers {
  /** Present if the branch has commits of its own. */
  base?: Base;
  commits: { id: string; subject: string }[];
}

const OFFERED_COMMITS = 2000;
/** An attachment's keys are hidden once more when it is sent, and a placeholder can be longer than its key. */
const ROOM = limits.typedBytes - 2048;

/** What `@` can offer of this folder's repository. Undefined if it has none. */
export async function gitOffers(target: Target): Promise<GitOffers | undefined> {
  const history = await historyOf(target);
  if (!history) return undefined;
  const [{ base }, commits] = await Promise.all([
    branchesOf(history),
    history.head ? commitsIn(history, [history.head, ...limitedTo(history)], OFFERED_COMMITS) : [],
  ]);
  return {
    base: base?.ahead ? base : undefined,
    commits: commits.map(({ id, message }) => ({ id, subject: subjectOf(message) })),
  };
}

/** The text to attach, cut to an attachment's size. Throws a message for the developer if there is nothing. */
export async function gitAttachment(target: Target, subject: GitSubject): Promise<string> {
  const history = await historyOf(target);
  if (!history) throw new Error("This folder is not tracked by a git repository.");
  const text = await (typeof subject === "object"
    ? showView(history, subject.commit, "", ROOM)
    : subject === "branch"
      ? branchText(history)
      : uncommittedText(history));
  return cutTo(await sendable(target, text), ROOM, () => "The rest is too long to attach.");
}

async function uncommittedText(history: History): Promise<string> {
  const changes = await changesSince(history, history.head);
  if (!changes.length) throw new Error("There are no uncommitted changes.");
  return patchesOf(history, changes, "", ROOM);
}

async function branchText(history: History): Promise<string> {
  const { base } = await branchesOf(history);
  if (!history.head || !base?.ahead) throw new Error("This branch has no commits of its own.");
  const commits = await logView(history, `${base.fork}..${history.head}`, "", ROOM / 8);
  const about = `${describeBranch(history, base)}\n${commits}\n\n`;
  const changes = await changesBetween(history, base.fork, history.head);
  return about + (await patchesOf(history, changes, "", ROOM - sizeOf(about)));
}
