import { namedChecks } from "../../contract/revision.ts";
import { messageOf } from "../../errors.ts";
import { faultInCheck, requireRunnable } from "../../project/resolving.ts";
import type { Briefing } from "../prompts/types.ts";
import { argumentsOf, objectIn } from "../replies/json.ts";
import { findingsInput, readChanges } from "../replies/write-call.ts";
import { endingTool, type Listener, taking } from "./listener.ts";

const requestChanges = {
  name: "request_changes",
  description: "Say what is wrong, and which files must change to put it right.",
  schema: findingsInput,
  activity: "Name the files to change",
};

/** Takes the list of files that must change. A diagnosis ends with one, and a review may. */
export function changesListener({ step, task, revision }: Briefing): Listener {
  const isDiagnosis = step.kind === "DIAGNOSE";
  const commands = namedChecks(revision?.contract).flatMap(
    ({ text, command }) => task.commands.get(text) ?? command ?? [],
  );
  const take = (inputs: unknown[]) =>
    taking(listener, () => {
      const changes = readChanges(inputs);
      for (const { wrong, instead } of changes.checks ?? []) {
        requireRunnable(instead);
        const fault = commands.includes(wrong)
          ? faultInCheck(instead)
          : `wrong must be one of:\n${commands.join("\n")}`;
        if (fault) throw new Error(`${fault}\nCall request_changes again.`);
      }
      listener.answer = { changes };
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
