import { messageOf } from "../../errors.ts";
import { startOf } from "../../task/drafts.ts";
import { asksForMore, FURTHER_TRIES, type Listener } from "../listeners/listener.ts";
import { answerFor, ownWrite, UNCHANGED, type WriteTarget } from "../listeners/write.ts";
import { writeCallListener } from "../listeners/write-call-listener.ts";
import type { Briefing } from "../prompts/types.ts";
import { argumentsOf, objectIn } from "../replies/json.ts";
import type { Write } from "../replies/write-call.ts";
import { changesIn, writeIn } from "../replies/write-text.ts";
import { editsJsonIn, editsOf } from "./blocks.ts";
import { withRewrite } from "./passage.ts";
import { writeForm } from "./wording.ts";

/** Takes a WRITE's answer from a model that has no tools. */
export function writeTextListener(target: WriteTarget, brief: Briefing): Listener {
  const { path, origin } = target.step;
  const before = target.original.hidden.text;
  const unit = brief.target?.form === "passage" ? brief.target.unit : undefined;
  const isLong = brief.target?.form !== "whole";
  const heard: string[] = [];

  /** Asked for a passage, a model may give the whole file all the same. */
  function inText(reply: string): Write | undefined {
    if (!unit || reply.length > before.length * 0.8) return writeIn(reply, path, before);
    const write = writeIn(reply, path, unit.text);
    if (!write || !("content" in write)) return write;
    return { content: withRewrite(before, unit, write.content, heard.length > 0, writeForm(brief)) };
  }

  /** Throws what to tell the model. It may record a doubtful answer first, which stands unless a better one follows. */
  async function take(reply: string): Promise<void> {
    if (brief.target?.form === "choice" && objectIn(reply)?.passage !== undefined) return;
    const bound = isLong ? editsJsonIn(reply) : undefined;
    const text = bound ? bound.note || "NO CHANGE" : reply;
    const call = argumentsOf("propose_write", objectIn(text));
    const write = bound?.edits.length
      ? { edits: editsOf(bound.edits, before) }
      : call === undefined
        ? inText(text)
        : ownWrite(target, [call]);
    if (!write) {
      const changes = changesIn(text) ?? (bound && { reason: text, files: [] });
      if (changes) listener.answer ??= { changes };
      else if (!asksForMore(text)) throw new Error(writeForm(brief));
      if (changes?.files.length === 0 && startOf(origin) === null && heard.length === 0)
        throw new Error(`${path} does not exist yet. ${writeForm(brief)}`);
      return;
    }
    // Asked for blocks, a model may answer with just the lines that it changed.
    if ("content" in write && isLong && !unit && write.content.length < before.length * 0.8) {
      throw new Error(`That is not the whole file. ${writeForm(brief)}`);
    }
    const isFirst = listener.answer === undefined;
    const { answer, dropped } = await answerFor(target, write, { mayDrop: true });
    listener.answer = answer;
    if (isFirst && answer === UNCHANGED)
      throw new Error("That changes nothing. Make the change, or reply NO CHANGE and why.");
    if (isFirst && dropped.length) {
      throw new Error(
        `Your text leaves out:\n${dropped.slice(0, 20).join("\n")}\nKeep all that the change does not concern. ${writeForm(brief)}`,
      );
    }
  }

  const listener: Listener = {
    misshapen: 0,
    // These are never sent. They are listed so that a policy that blocks propose_write also stops this step.
    tools: writeCallListener(target).tools,
    async hear(text) {
      const remedy = await take(text).then(() => undefined, messageOf);
      // If the model has repeated itself, asking once more would not help.
      const isNew = !heard.includes(text);
      return heard.push(text) <= FURTHER_TRIES && isNew ? remedy : undefined;
    },
  };
  return listener;
}
