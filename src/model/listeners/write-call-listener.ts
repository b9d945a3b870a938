import type { Call } from "../../agent/agent.ts";
import {
  answeringInput,
  changesInput,
  isEmptyWrite,
  readChanges,
  splitAnswers,
  writeInput,
} from "../replies/write-call.ts";
import { changesIn } from "../replies/write-text.ts";
import { asksForMore, endingTool, type Listener, taking } from "./listener.ts";
import { answerFor, ownWrite, type WriteTarget } from "./write.ts";

const proposeWrite = {
  name: "propose_write",
  description: "Propose this step's one write. Give only one of edits, content and delete, and a one-line summary.",
};
const requestChanges = {
  name: "request_changes",
  description: "Say that other files must change too or instead, or with no files that this one needs no change.",
  schema: changesInput,
  activity: "Ask for other changes",
};

const fragmentRemedy = (dropped: string[]) =>
  `content replaces the whole file, and yours leaves out:\n${dropped.slice(0, 20).join("\n")}\n` +
  "Call propose_write again with the whole updated file as content, or with edits.";

/** Takes a WRITE's answer from a model that has tools. */
export function writeCallListener(target: WriteTarget): Listener {
  const isAnswering = target.step.threads !== undefined;
  const schema = isAnswering ? answeringInput : writeInput;
  const takeCalls = (calls: Call[]) =>
    taking(listener, async () => {
      const inputs = (tool: string) => calls.filter(({ name }) => name === tool).map(({ input }) => input);
      const changes = readChanges(inputs("request_changes"));
      const split = inputs("propose_write").map(splitAnswers);
      const answers = split.flatMap((call) => call.answers);
      const writes = split.map(({ write }) => write).filter((write) => !(isAnswering && isEmptyWrite(write)));
      if (!writes.length) {
        listener.answer = { changes, answers };
        return;
      }
      const write = ownWrite(target, writes);
      const { answer, dropped } = await answerFor(target, write, { mayDrop: "content" in write });
      const isFirst = listener.answer === undefined;
      listener.answer = { ...answer, answers, ...(changes.files.length > 0 && { changes }) };
      // A small model may give only its new lines as the content. If it insists, the developer is warned.
      const length = "content" in write ? write.content.length : 0;
      const isFragment = length > 0 && length < target.original.hidden.text.length / 2;
      if (isFirst && isFragment && dropped.length) throw new Error(fragmentRemedy(dropped));
    });

  const listener: Listener = {
    misshapen: 0,
    tools: [
      endingTool({ ...proposeWrite, schema, activity: `Propose a change to ${target.step.path}` }, takeCalls),
      endingTool(requestChanges, takeCalls),
    ],
    async hear(text) {
      const changes = changesIn(text);
      if (changes) listener.answer ??= { changes };
      // Many small models write code in their reply where they should call a tool.
      else if (/^(?:```|<{7} SEARCH)/m.test(text) && !asksForMore(text)) listener.misshapen = Number.POSITIVE_INFINITY;
      return undefined;
    },
  };
  return listener;
}
