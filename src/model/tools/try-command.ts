import * as z from "zod";
import type { HostTool } from "../../agent/agent.ts";
import { limits } from "../../limits.ts";
import type { Tried } from "../../task/values.ts";
import { firstChars } from "../../text/cutting.ts";
import type { Help } from "../request.ts";

const input = z.object({ command: z.string() });

/** A model that is told that its writes are lost may try to reset a database, so each place says only what holds there. */
const REACH: Record<Tried["place"], string> = {
  sandbox:
    "Each call starts afresh: what it writes is lost. Expect no network, and no uncommitted secret files such as .env.",
  copy:
    "Only its changes to the project's files are lost. It has the developer's real settings, network and databases, " +
    "and what it does to those or to other files is real. So run nothing that resets, migrates, deploys, publishes or installs globally.",
};

export function tryCommandTool({ place, run }: NonNullable<Help["trying"]>): HostTool {
  const { $schema, additionalProperties, ...inputSchema } = z.toJSONSchema(input);
  const commandIn = (raw: unknown) => input.safeParse(raw).data?.command.trim() ?? "";
  return {
    name: "try_command",
    description:
      `Run a shell command at the root of ${place === "copy" ? "a copy" : "a throwaway view"} of the project, with the drafts so far, to reproduce a bug ` +
      `or see how a library behaves. ${REACH[place]} The developer may have to allow each call, so use few.`,
    inputSchema,
    describe: (raw) => `Try ${firstChars(commandIn(raw).split("\n", 1)[0] ?? "", 200)}`,
    async run(raw, signal) {
      const command = commandIn(raw);
      if (!command || command.includes("\0")) throw new Error('Call try_command again like this: {"command":"…"}');
      if (command.length > limits.triedCommandCharacters)
        throw new Error(`The command is longer than ${limits.triedCommandCharacters} characters. Shorten it.`);
      const { result } = await run(command, signal);
      if (!result) return "The developer declined to run it. Go on without it.";
      return [`exit code ${result.exitCode ?? "none"}`, result.trouble, result.output].filter(Boolean).join("\n");
    },
  };
}
