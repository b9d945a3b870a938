import type { Call } from "../../agent/agent.ts";
import { changesInput, readChanges, writeInput } from "../../replies/write-call.ts";
import { changesIn } from "../../replies/write-text.ts";
import { asksForMore } from "./interpret.ts";
import { endingTool, type Listener, taking } from "./listener.ts";
import { answerFor, ownWrite, type WriteTarget } from "./write.ts";

const proposeWrite = {
  name: "propose_write",
  description: "Propose this step's one write. Give only one of edits, content and delete, and a one-line summary.",
  schema: writeInput,
};
const requestChanges = {
  name: "request_changes",
  description: "Say that other files must change too or instead, or with no files that this one needs no change.",
  schema: changesInput,
  activity: "Ask for other changes",
};

/** Takes a WRITE's answer from a model that has tools. */
export function writeCallListener(target: WriteTarget): Listener {
  const takeCalls = (calls: Call[]) =>
    taking(listener, async () => {
      const inputs = (tool: string) => calls.filter(({ name }) => name === tool).map(({ input }) => input);
      const changes = readChanges(inputs("request_changes"));
      if (!inputs("propose_write").length) {
        listener.answer = { changes };
        return;
      }
      const write = ownWrite(target, inputs("propose_write"));
      const { answer } = await answerFor(target, write, { mayDrop: "content" in write });
      listener.answer = changes.files.length ? { ...answer, changes } : answer;
    });

  const listener: Listener = {
    misshapen: 0,
    tools: [
      endingTool({ ...proposeWrite, activity: `Propose a change to ${target.authorization.path}` }, takeCalls),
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
