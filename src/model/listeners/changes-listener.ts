import { messageOf } from "../../errors.ts";
import type { Briefing } from "../prompts/types.ts";
import { argumentsOf, objectIn } from "../replies/json.ts";
import { changesInput, readChanges } from "../replies/write-call.ts";
import { endingTool, type Listener, taking } from "./listener.ts";

const requestChanges = {
  name: "request_changes",
  description: "Say what is wrong, and which files must change to put it right.",
  schema: changesInput,
  activity: "Name the files to change",
};

/** Takes the list of files that must change. A diagnosis ends with one, and a review may. */
export function changesListener({ step }: Briefing): Listener {
  const isDiagnosis = step.kind === "DIAGNOSE";
  const take = (inputs: unknown[]) =>
    taking(listener, () => {
      listener.answer = { changes: readChanges(inputs) };
    });
  const listener: Listener = {
    misshapen: 0,
    tools: [endingTool(requestChanges, (calls) => take(calls.map(({ input }) => input)))],
    async hear(text) {
      const found = isDiagnosis ? objectIn(text) : undefined;
      const input = argumentsOf("request_changes", found) ?? (found && "files" in found ? found : undefined);
      return input === undefined || listener.misshapen ? undefined : take([input]).then(() => undefined, messageOf);
    },
  };
  return listener;
}
