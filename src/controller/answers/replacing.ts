import { fileChangeOf } from "../../contract/revision.ts";
import { messageOf } from "../../errors.ts";
import { baseOf } from "../../task/drafts.ts";
import { type Authorization, fileState, type Step, shownRevision } from "../../task/state.ts";
import { replaced } from "../../text/replacing.ts";
import type { ReadOnlyTask } from "../open/disk.ts";
import type { Answer } from "./listener.ts";
import { answerFor, originalFor } from "./write.ts";

/**
 * The answer for an entry that is only replacements, which needs no model until someone asks for more or edits the
 * draft. They are made in the text with its keys hidden, so they neither find nor change a key.
 */
export async function byReplacing(
  open: ReadOnlyTask,
  step: Step,
  authorization: Authorization,
): Promise<Answer | undefined> {
  const { task, contents } = open;
  const { path, origin } = authorization;
  const { replace } = fileChangeOf(shownRevision(task), path) ?? {};
  const isEdited = origin.draft && task.steps.findLast((each) => each.path === path && each.proposal)?.proposal?.edited;
  if (!replace || isEdited || fileState(task, path).feedback.length) return undefined;
  const original = await originalFor(open, step, await contents.text(baseOf(origin), origin.encoding));
  try {
    const { text, left, clashes } = replaced(path, original.hidden.text, replace);
    const write = { content: text, summary: "Made by replacement, with no model." };
    const { answer } = await answerFor({ open, authorization, original }, write, { mayDrop: false });
    if ("proposal" in answer) answer.proposal.warnings.push(...clashes, ...left);
    return answer;
  } catch (error) {
    throw new Error(`${messageOf(error)} Change the contract, or skip the file.`);
  }
}
