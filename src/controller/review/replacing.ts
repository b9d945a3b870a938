import { fileChangeOf } from "../../contract/revision.ts";
import { messageOf } from "../../errors.ts";
import { answerFor, originalFor } from "../../model/listeners/write.ts";
import type { Answer } from "../../model/request.ts";
import type { ReadOnlyTask } from "../../project/disk.ts";
import { baseOf, lastDraft } from "../../task/drafts.ts";
import type { WriteStep } from "../../task/state.ts";
import { fileState, shownRevision } from "../../task/state.ts";
import { replaced } from "../../text/replacing.ts";

/**
 * The answer for an entry that is only replacements, which needs no model until someone asks for more or edits the
 * draft. They are made in the text with its keys hidden, so they neither find nor change a key.
 */
export async function byReplacing(open: ReadOnlyTask, step: WriteStep): Promise<Answer | undefined> {
  const { task, contents } = open;
  const { path, origin } = step;
  const { replace } = fileChangeOf(shownRevision(task), path) ?? {};
  const isEdited = origin.draft && lastDraft(task, path)?.proposal.edited;
  const isCommented = task.threads.some((thread) => thread.path === path);
  if (!replace || isEdited || isCommented || fileState(task, path).feedback.length) return undefined;
  const original = await originalFor(open, step, await contents.text(baseOf(origin), origin.encoding));
  try {
    const { text, left, clashes } = replaced(path, original.hidden.text, replace);
    const write = { content: text, summary: "Made by replacement, with no model." };
    const { answer } = await answerFor({ open, step, original }, write, { mayDrop: false });
    if ("proposal" in answer) answer.proposal.warnings.push(...clashes, ...left);
    return answer;
  } catch (error) {
    throw new Error(`${messageOf(error)} Change the contract, or skip the file.`);
  }
}
