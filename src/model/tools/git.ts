import * as z from "zod";
import type { HostTool } from "../../agent/agent.ts";
import { firstChars } from "../../text/cutting.ts";
import { printable } from "../../text/printable.ts";
import { readGit } from "../../workspace/history/views.ts";
import type { Target } from "../../workspace/target.ts";
import { repeatFilter } from "./repeats.ts";

const CALL_CHARACTERS = 48_000;

const input = z.object({
  view: z.enum(["status", "diff", "log", "show", "blame"]),
  ref: z.string().trim().max(300).nullish(),
  path: z.string().nullish(),
});

/** The description and the schema are terse because every request carries them. */
export function readGitTool(target: Target, { callCharacters = CALL_CHARACTERS } = {}): HostTool {
  const room = Math.min(callCharacters, CALL_CHARACTERS);
  const unlessRepeated = repeatFilter();
  return {
    name: "read_git",
    description:
      "Read git. diff: uncommitted work, or since ref (a branch, commit or a..b). show: a commit, or path at ref.",
    inputSchema: {
      type: "object",
      properties: {
        view: { type: "string", enum: input.shape.view.options },
        ref: { type: "string" },
        path: { type: "string" },
      },
      required: ["view"],
    },
    describe(given) {
      const { data } = input.safeParse(given);
      if (!data) return "Call read_git with faulty input";
      return printable(firstChars(["Read git", data.view, data.ref, data.path].filter(Boolean).join(" "), 200));
    },
    async run(given, signal) {
      const { data, error } = input.safeParse(given ?? {});
      if (error) {
        const faults = error.issues.map(({ path, message }) => `${path.join(".") || "input"}: ${message}`);
        throw new Error(`${faults.join("; ")}. Call read_git again like this: {"view":"diff","ref":"main"}`);
      }
      return unlessRepeated(data, await readGit(target, data, room, signal));
    },
  };
}
