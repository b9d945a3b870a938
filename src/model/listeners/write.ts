import { resolve } from "node:path";
import { limits } from "../../limits.ts";
import type { ReadOnlyTask } from "../../project/disk.ts";
import { handEditsIn, returnedHunks } from "../../project/hand-edits.ts";
import { propose } from "../../project/proposal.ts";
import { draftFor, startOf } from "../../task/drafts.ts";
import type { WriteStep } from "../../task/state.ts";
import { askedOf, type Step } from "../../task/state.ts";
import { applyEdits, rewrite } from "../../text/edits.ts";
import { type Hidden, keyWarnings, restoreKeys } from "../../text/keys/placeholders.ts";
import type { Sendable } from "../../text/sendable.ts";
import { changesTest } from "../../text/tests.ts";
import { throughDoor, Withheld } from "../../workspace/reading/door.ts";
import { droppedLines } from "../replies/dropped.ts";
import { readWrite, type Write } from "../replies/write-call.ts";
import type { Answer } from "../request.ts";

// The model's only way towards a write. The model does not choose the path, and nothing here changes the project.

/** The file that a WRITE step may change. */
export interface WriteTarget {
  open: ReadOnlyTask;
  step: WriteStep;
  original: Original;
}

/** A file's text, and that text with its keys hidden. The model sees and edits the hidden one. */
export type Original = { text: string; hidden: Hidden & { text: Sendable } };

/** A write may contain only the keys that its file already has, or that the developer typed in this task. */
export async function originalFor({ task, target }: ReadOnlyTask, step: Step, text: string): Promise<Original> {
  const hidden = await throughDoor(target, text, { path: step.path }).catch((error) => {
    throw error instanceof Withheld
      ? new Error(`${error.message} To send it anyway, choose it with "Add a file".`)
      : error;
  });
  const said = [askedOf(task, step.path ?? ""), ...task.steps.map(({ message }) => message)];
  const typed = await throughDoor(target, step.path ? said.join("\n") : "");
  return { text, hidden: { ...hidden, parts: new Map([...typed.parts, ...hidden.parts]) } };
}

export const UNCHANGED: Answer = { changes: { reason: "Its draft is the file as it stands.", files: [] } };

/**
 * Turns a write into a proposal, or throws what to tell the model. With `mayDrop`, it also looks for lines that the
 * write removes though nobody asked for that.
 */
export async function answerFor(
  { open, step, original }: WriteTarget,
  write: Write,
  { mayDrop }: { mayDrop: boolean },
): Promise<{ answer: Answer; dropped: string[] }> {
  const { path, origin } = step;
  const { hidden } = original;
  const before = hidden.text;
  if ("edits" in write && startOf(origin) === null) throw new Error(`${path} does not exist yet. Give its whole text.`);
  const after =
    "edits" in write ? applyEdits(before, write.edits) : "content" in write ? rewrite(before, write.content) : null;
  const withKeys = after === null ? null : await restoreKeys(hidden, after);
  const proposal = await propose(open, step, original.text, withKeys);
  const isCompared = mayDrop && after !== null && before.length < limits.largeFileBytes;
  const dropped = isCompared ? droppedLines(before, after, askedOf(open.task, path)) : [];
  const more = dropped.length > 5 ? ` … and ${dropped.length - 5} more` : "";
  const loss = dropped.length
    ? [`It drops code that the contract does not mention: ${dropped.slice(0, 5).join(" … ")}${more}`]
    : [];
  const edits = await handEditsIn(open, step, original.text, withKeys ?? "");
  const warnings = [
    ...edits.warnings,
    ...(await returnedHunks(open, step, withKeys ?? "")),
    ...loss,
    ...(after === null ? [] : keyWarnings(hidden, after)),
    ...proposal.warnings,
  ];
  if (proposal.after === origin.draft) return { answer: UNCHANGED, dropped };
  const repairedTest = (step.makes === "repair" && changesTest(path, before, after ?? "")) || undefined;
  if (proposal.after === origin.before) {
    const changes = { reason: "It takes its draft back.", files: [] };
    const hasDraft = origin.draft || draftFor(open.task, path);
    return { answer: hasDraft ? { changes, takenBack: repairedTest ? "test" : "draft" } : UNCHANGED, dropped };
  }
  return {
    answer: {
      proposal: {
        ...proposal,
        warnings,
        summary: write.summary,
        edited: false,
        dropsEdits: edits.dropsEdits,
        repairedTest,
      },
    },
    dropped,
  };
}

/** Reads calls of `propose_write` as one write. Throws if they name another file. */
export function ownWrite({ open, step: { path } }: WriteTarget, inputs: unknown[]): Write {
  const { write, paths } = readWrite(inputs);
  const { root } = open.task;
  const isOwn = (named: string) =>
    named === path ||
    [named, `./${named}`].some((each) => resolve(root, each.replaceAll("\\", "/")) === resolve(root, path));
  if (paths.every(isOwn)) return write;
  throw new Error(`propose_write takes no path: it always applies to ${path}. Other files get their own steps.`);
}
