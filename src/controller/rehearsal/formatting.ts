import { randomUUID } from "node:crypto";
import { limits } from "../../limits.ts";
import type { ReadOnlyTask } from "../../project/disk.ts";
import { settledPlaces } from "../../project/hand-edits.ts";
import { revised } from "../../project/proposal.ts";
import { baseOf, draftFor, waitingDrafts } from "../../task/drafts.ts";
import { isOpen } from "../../task/jobs.ts";
import { openTrial } from "../../task/rehearsal.ts";
import { type Draft, inForce } from "../../task/state.ts";
import { isEditable } from "../../task/threads.ts";
import type { Proposal, Trial } from "../../task/values.ts";
import { withFormatting } from "../../text/formatting.ts";
import { faultIn } from "../../workspace/rehearsal/faults.ts";
import type { RunningJob } from "../jobs/run-job.ts";
import type { OpenTask } from "../open/open-task.ts";
import type { Ports } from "../ports.ts";
import { unsavedEdits } from "../review/proposing.ts";
import { type Staging, withDrafts } from "./staging.ts";

/**
 * Runs the contract's format command, and gives each draft that it changes a child. It has a stage of its own, so
 * whatever else it rewrites is gone before the checks run.
 */
export async function formatDrafts(
  open: OpenTask,
  ports: Ports,
  job: RunningJob,
  staging: Omit<Staging, "drafts">,
): Promise<Trial["formatting"]> {
  const command = inForce(open.task)?.contract.format;
  if (!command) return undefined;
  const drafts = waitingDrafts(open.task);
  const { formatting: last, hashes } = openTrial(open.task) ?? {};
  const isDone = ({ path, proposal }: Draft) =>
    last?.command === command && last.exitCode === 0 && hashes?.[path] === proposal.after;
  const due = drafts.filter((draft) => isEditedText(draft) && !isDone(draft));
  if (!due.length) return last;

  const made = new Map<Draft, Uint8Array>();
  const { signs, tests, ...ran } = await withDrafts(open, ports, { ...staging, drafts }, async (stage) => {
    const result = await stage.run(command, { ms: limits.rehearsedCheckMs, isCheck: false });
    for (const draft of result.exitCode === null ? [] : due) {
      const bytes = await stage.read(draft.path);
      if (bytes) made.set(draft, bytes);
    }
    return result;
  });

  const [changed, left]: [string[], string[]] = [[], []];
  await open.later(async () => {
    await open.recordFact(await unsavedEdits(open, ports.editor));
    for (const [draft, bytes] of made) {
      // The developer may have typed in it meanwhile.
      if (!isOpen(open.task, job.id) || draftFor(open.task, draft.path)?.id !== draft.id) continue;
      const proposal = await formatted(open, draft, bytes, ran.exitCode !== 0).catch(() => undefined);
      if (!proposal) left.push(draft.path);
      if (!proposal || proposal.after === draft.proposal.after) continue;
      const child = { id: randomUUID(), parent: draft.id, by: "formatter", proposal } as const;
      await open.recordFact([{ type: "draftChanged", job: job.id, ...child }]);
      changed.push(draft.path);
    }
  });
  return { command, ...ran, trouble: faultIn({ ...ran, signs })?.text, changed, left };
}

const isEditedText = (draft: Draft) => isEditable(draft) && draft.proposal.after !== baseOf(draft.origin);

/** Undefined if the formatter's edits cannot be taken. */
async function formatted(open: ReadOnlyTask, draft: Draft, bytes: Uint8Array, hasFailed: boolean) {
  const { origin, proposal } = draft;
  const textOf = (hash: Proposal["after"]) => open.contents.text(hash, origin.encoding);
  const [base, before] = await Promise.all([textOf(baseOf(origin)), textOf(proposal.after)]);
  const text = withFormatting({
    base,
    draft: before,
    formatted: await open.target.codec.decode(bytes, origin.encoding),
    settled: await settledPlaces(open, draft),
    hasFailed,
  });
  // Where the formatter only undoes the draft, nothing would be left to review.
  if (text === undefined || text === base) return undefined;
  return text === before ? proposal : revised(open, draft, text);
}
