import * as z from "zod";
import type { HostTool } from "../../agent/agent.ts";
import { printable } from "../../text/printable.ts";
import { sendable } from "../reading/door.ts";
import { REPEATED } from "../reading/tools.ts";
import type { Target } from "../target.ts";
import { blameView } from "./blame.ts";
import { diffView } from "./diff.ts";
import { admitPath, historyOf } from "./history.ts";
import { logView } from "./log.ts";
import { cutTo } from "./room.ts";
import { type LineRange, showView } from "./show.ts";
import { statusView } from "./status.ts";

const CALL_CHARACTERS = 48_000;

const views = { status: statusView, diff: diffView, log: logView, show: showView, blame: blameView };
const input = z.object({
  view: z.enum(["status", "diff", "log", "show", "blame"]),
  ref: z.string().trim().max(300).nullish(),
  path: z.string().nullish(),
});

/** The description and the schema are terse because every request carries them. */
export function readGitTool(target: Target, { callCharacters = CALL_CHARACTERS } = {}): HostTool {
  const room = Math.min(callCharacters, CALL_CHARACTERS);
  let lastExchange = "";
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
      return printable(["Read git", data.view, data.ref, data.path].filter(Boolean).join(" ").slice(0, 200));
    },
    async run(given, signal) {
      const { data, error } = input.safeParse(given ?? {});
      if (error) {
        const faults = error.issues.map(({ path, message }) => `${path.join(".") || "input"}: ${message}`);
        throw new Error(`${faults.join("; ")}. Call read_git again like this: {"view":"diff","ref":"main"}`);
      }
      const whole = await sendable(target, await answerTo(target, data, room, signal));
      const answer = cutTo(whole, room, () => "Give a file or folder as path.");
      const exchange = JSON.stringify([data, answer]);
      const isRepeat = exchange === lastExchange;
      lastExchange = exchange;
      return isRepeat ? REPEATED : answer;
    },
  };
}

async function answerTo(target: Target, { view, ref, path }: z.infer<typeof input>, room: number, signal: AbortSignal) {
  const history = await historyOf(target, signal);
  if (!history) return "This folder is not tracked by a git repository. Go on without git.";
  const [file, range] = splitLines(path ?? "");
  return views[view](history, ref ?? "", file && (await admitPath(history, file)), room, range);
}

/** `src/a.ts:10-40` is those lines, and `src/a.ts:10` is from that line on. */
function splitLines(path: string): [path: string, range?: LineRange] {
  const [, file, from, to] = /^(.+):(\d{1,9})(?:-(\d{0,9}))?$/.exec(path) ?? [];
  if (!file) return [path];
  const first = Math.max(1, Number(from));
  if (to && Number(to) < first) throw new Error(`The lines in ${printable(path)} run backwards. Swap them.`);
  return [file, [first, to ? Number(to) : undefined]];
}
