import { resolve } from "node:path";
import * as z from "zod";
import type { Call, Sendable } from "../../agent/agent.ts";
import { messageOf } from "../../errors.ts";
import { limits } from "../../limits.ts";
import { boundBlocks, boundIn, editsOf } from "../../replies/blocks.ts";
import { droppedLines } from "../../replies/dropped.ts";
import { argumentsOf, objectIn } from "../../replies/json.ts";
import { changesInput, readChanges, readWrite, type Write, writeInput } from "../../replies/write-call.ts";
import { changesIn, writeIn } from "../../replies/write-text.ts";
import { baseOf } from "../../task/drafts.ts";
import { type Authorization, askedOf, type Step } from "../../task/state.ts";
import { applyEdits, rewrite } from "../../text/edits.ts";
import { type Hidden, keyWarnings, restoreKeys } from "../../text/keys/placeholders.ts";
import { throughDoor, Withheld } from "../../workspace/reading/door.ts";
import type { ReadOnlyTask } from "../open/disk.ts";
import type { Briefing } from "../prompts/prompt.ts";
import { writeForm } from "../prompts/step-rules.ts";
import { propose } from "../review/proposing.ts";
import { asksForMore } from "./interpret.ts";
import { endingTool, FURTHER_TRIES, type Listener, taking } from "./listener.ts";

const proposeWrite = {
  name: "propose_write",
  description: "Propose this step's one write. Give only one of edits, content and delete, and a one-line summary.",
  schema: writeInput,
};
const requestChanges = {
  name: "request_changes",
  description: "Say that other files must change instead, or with no files that this one needs no change.",
  schema: changesInput,
  activity: "Ask for other changes",
};

/** A file's text, and the same as the model saw it, which is what edits and remedies deal with. */
export type Original = { text: string; hidden: Hidden & { text: Sendable } };

/** The keys that a write may hold are those of its own file, and those that the developer typed in this task. */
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

const unchanged = { changes: { reason: "Its proposal is the file as it stands.", files: [] } };

/** WRITE's end, and the model's only way towards a write. It has no path, and it changes nothing in the project. */
export function writeListener(
  open: ReadOnlyTask,
  authorization: Authorization,
  { text: original, hidden }: Original,
  brief: Briefing,
): Listener {
  const { path, origin } = authorization;
  const byBlocks = brief.target?.form === "blocks";
  const heard: string[] = [];
  const before = hidden.text;

  /** Throws the remedy. Gives the lines that a rewrite drops unasked. */
  async function take(write: Write, notes: string[] = []): Promise<string[]> {
    if ("edits" in write && baseOf(origin) === null)
      throw new Error(`${path} does not exist yet. Give its whole text.`);
    const after =
      "edits" in write ? applyEdits(before, write.edits) : "content" in write ? rewrite(before, write.content) : null;
    const proposal = await propose(
      open,
      authorization,
      original,
      after === null ? null : await restoreKeys(hidden, after),
    );
    const mayDrop =
      after !== null && ("content" in write || brief.withoutTools) && before.length < limits.largeFileBytes;
    const dropped = mayDrop ? droppedLines(before, after, askedOf(open.task, path)) : [];
    const loss = dropped.length
      ? [`It drops code that the contract does not mention: ${dropped.slice(0, 5).join(" … ")}`]
      : [];
    const warnings = [...loss, ...(after === null ? [] : keyWarnings(hidden, after)), ...proposal.warnings, ...notes];
    listener.answer =
      proposal.after === origin.before
        ? unchanged
        : { proposal: { ...proposal, warnings, summary: write.summary, edited: false } };
    return dropped;
  }

  function ownWrite(inputs: unknown[]): Write {
    const { write, paths } = readWrite(inputs);
    const { root } = open.task;
    const isOwn = (named: string) =>
      named === path ||
      [named, `./${named}`].some((each) => resolve(root, each.replaceAll("\\", "/")) === resolve(root, path));
    if (paths.every(isOwn)) return write;
    throw new Error(`propose_write takes no path: it always applies to ${path}. Other files get their own steps.`);
  }

  const takeCalls = (calls: Call[]) =>
    taking(listener, async () => {
      const inputs = (tool: string) => calls.filter(({ name }) => name === tool).map(({ input }) => input);
      const changes = readChanges(inputs("request_changes"));
      const notes = changes.files.map((file) => `The model also wants ${file.path} changed: ${file.change}`);
      if (inputs("propose_write").length) await take(ownWrite(inputs("propose_write")), notes);
      else listener.answer = { changes };
    });

  /** Throws the remedy, also for an answer that stands unless the model does better. */
  async function takeText(reply: string): Promise<void> {
    const bound = byBlocks ? boundIn(reply) : undefined;
    const text = bound ? bound.note || "NO CHANGE" : reply;
    const call = argumentsOf("propose_write", objectIn(text));
    const write = bound?.edits.length
      ? { edits: editsOf(bound.edits, before) }
      : call === undefined
        ? writeIn(text, path, before)
        : ownWrite([call]);
    if (!write) {
      const changes = changesIn(text) ?? (bound && { reason: text, files: [] });
      if (changes) listener.answer ??= { changes };
      else if (!asksForMore(text)) throw new Error(writeForm(brief));
      if (changes?.files.length === 0 && baseOf(origin) === null && heard.length === 0)
        throw new Error(`${path} does not exist yet. ${writeForm(brief)}`);
      return;
    }
    // Asked for blocks, a model may answer with just the lines that it changed.
    if ("content" in write && byBlocks && write.content.length < before.length * 0.8) {
      throw new Error(`That is not the whole file. ${writeForm(brief)}`);
    }
    const isFirst = listener.answer === undefined;
    const dropped = await take(write);
    if (isFirst && listener.answer === unchanged)
      throw new Error("That changes nothing. Make the change, or reply NO CHANGE and why.");
    if (isFirst && dropped.length) {
      throw new Error(
        `Your text leaves out:\n${dropped.slice(0, 20).join("\n")}\nKeep all that the change does not concern. ${writeForm(brief)}`,
      );
    }
  }

  const listener: Listener = {
    misshapen: 0,
    replySchema: byBlocks ? z.toJSONSchema(boundBlocks) : undefined,
    tools: [
      endingTool({ ...proposeWrite, activity: `Propose a change to ${path}` }, takeCalls),
      endingTool(requestChanges, takeCalls),
    ],
    async hear(text) {
      if (brief.withoutTools) {
        const remedy = await takeText(text).then(() => undefined, messageOf);
        // A model that repeats itself would do so again.
        const isNew = !heard.includes(text);
        return heard.push(text) <= FURTHER_TRIES && isNew ? remedy : undefined;
      }
      const changes = changesIn(text);
      if (changes) listener.answer ??= { changes };
      // Code in place of a call is how many small models use their tools.
      else if (/^(?:```|<{7} SEARCH)/m.test(text) && !asksForMore(text)) listener.misshapen = Number.POSITIVE_INFINITY;
      return undefined;
    },
  };
  return listener;
}
