import { sendable } from "../reading/door.ts";
import { branchesOf, describeBranch } from "./base.ts";
import { type Change, changesBetween, changesSince, describeChange, readableOf } from "./changes.ts";
import { type History, isUnder } from "./history.ts";
import { listOf } from "./patches.ts";

const BRANCHES = 12;

export async function statusView(history: History, _ref: string, path: string, room: number): Promise<string> {
  const { names, base, committed, uncommitted } = await workIn(history);
  async function section(title: string, all: Change[]): Promise<string> {
    const changes = all.filter((change) => isUnder(path, change.path));
    if (!changes.length) return `${title}: no changes.`;
    const rows = (await readableOf(history, changes)).map(describeChange);
    return `${title}: ${await listOf(history.target, rows, changes.length - rows.length, room * 0.4)}`;
  }
  const more = names.length > BRANCHES ? ` and ${names.length - BRANCHES} more` : "";
  const parts = [
    describeBranch(history, base),
    ...(names.length ? [`Branches: ${names.slice(0, BRANCHES).join(", ")}${more}`] : []),
    await section("Uncommitted", uncommitted),
    ...(base?.ahead ? [await section(`Committed since ${base.name}`, committed)] : []),
  ];
  return sendable(history.target, parts.join("\n"));
}

/** The branches, and the files changed on this one and since its last commit. Hidden files are among them. */
export async function workIn(history: History) {
  const { head } = history;
  const [branches, uncommitted] = await Promise.all([branchesOf(history), changesSince(history, head)]);
  const committed = head && branches.base?.ahead ? await changesBetween(history, branches.base.fork, head) : [];
  return { ...branches, committed, uncommitted };
}
