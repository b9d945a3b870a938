import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { fileChangeOf } from "../../contract/revision.ts";
import type { ReadOnlyTask } from "../../project/disk.ts";
import { propose } from "../../project/proposal.ts";
import * as decide from "../../task/decide-files.ts";
import { baseOf, draftFor, earlierChange, setAside } from "../../task/drafts.ts";
import { jobEnded, stepOf } from "../../task/jobs.ts";
import { refuse } from "../../task/refusal.ts";
import { type Draft, shownRevision } from "../../task/state.ts";
import type { GoalName, Origin, Proposal } from "../../task/values.ts";
import { overlaid } from "../../text/overlay.ts";
import { linkIn } from "../../workspace/files/links.ts";
import type { Started } from "../jobs/run-job.ts";
import type { OpenTask } from "../open/open-task.ts";
import type { Editor } from "../ports.ts";
import { readGrant } from "./origins.ts";

// An earlier change, laid over its file as that is now.

/** Drafts again, with no model, a change that was set aside, outdated or undone, or is gone. */
export async function reuse(open: OpenTask, editor: Editor, chosen: string, goal: GoalName): Promise<Started> {
  const { task, disk } = open;
  const path = decide.writablePath(task, chosen);
  const earlier = earlierChange(task, disk, path) ?? refuse(`No earlier change to ${path} is waiting.`);
  const { text, ...grant } = await readGrant(open, editor, path);
  const { origin } = grant;
  origin.mode ??= earlier.origin.mode;
  if (linkIn(origin.before) !== undefined && earlier.proposal.after !== null) refuse(`${path} has become a link.`);
  const proposal =
    (await laidOver(open, path, earlier, origin, text)) ??
    refuse(
      `That change and ${path} now differ in the same lines, or too near them to merge. Open it and copy what you need, or write the file again.`,
    );
  if (proposal.after === origin.before && !proposal.command && !origin.from)
    refuse(`${path} holds that change already.`);
  const job = randomUUID();
  const route = task.steps.at(-1)?.route ?? "session";
  await open.record([
    ...decide.startWrite(task, disk, { path, makes: "reuse", ...grant }, { id: job, route, goal }),
    { type: "draftMade", job, proposal },
    jobEnded(job, "done"),
  ]);
  return { job, done: Promise.resolve() };
}

/**
 * The stored content of the file's last draft, for its next session to start from. If the instruction or the file
 * has changed since, that session starts from the file, unless the developer has edited the draft.
 */
export async function earlierDraft(open: ReadOnlyTask, path: string, now: Origin, text: string) {
  const { task } = open;
  const { origin, proposal, status, step } = draftFor(task, path) ?? setAside(task, path) ?? {};
  if (!origin || !proposal || status === "rejected" || proposal.command || origin.opaque) return undefined;
  const { revision = -1 } = stepOf(task, step) ?? {};
  const [then, asked] = [task.revisions[revision], shownRevision(task)].map((each) => fileChangeOf(each, path));
  if (!proposal.edited && (!isDeepStrictEqual(then, asked) || baseOf(origin) !== baseOf(now))) return undefined;
  const after = (await laidOver(open, path, { origin, proposal }, now, text))?.after;
  return after && after !== baseOf(now) ? after : undefined;
}

/** `text` is what a step would start from now. Undefined if that and the earlier change conflict. */
async function laidOver(
  open: ReadOnlyTask,
  path: string,
  { origin: then, proposal }: Pick<Draft, "origin" | "proposal">,
  origin: Origin,
  text: string,
): Promise<Proposal | undefined> {
  const { after, command } = proposal;
  if (command) return { ...proposal, after: origin.before };
  if (after === then.from?.hash) return { ...proposal, after: origin.from?.hash ?? after };
  const textOf = (hash: Proposal["after"]) => open.contents.text(hash, then.encoding);
  const base = origin.from || origin.startsEmpty ? baseOf(then) : then.before;
  const merged = after === null ? null : overlaid(await textOf(base), await textOf(after), text);
  return merged === undefined ? undefined : { ...proposal, ...(await propose(open, { path, origin }, text, merged)) };
}
