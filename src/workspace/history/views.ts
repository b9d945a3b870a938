import { printable } from "../../text/printable.ts";
import { sendable } from "../reading/door.ts";
import type { Target } from "../target.ts";
import { blameView } from "./blame.ts";
import { diffView } from "./diff.ts";
import { admitPath, historyOf } from "./history.ts";
import { logView } from "./log.ts";
import { cutTo } from "./room.ts";
import { type LineRange, showView } from "./show.ts";
import { statusView } from "./status.ts";

const views = { status: statusView, diff: diffView, log: logView, show: showView, blame: blameView };

interface Question {
  view: keyof typeof views;
  ref?: string | null;
  path?: string | null;
}

/** One view of the repository for the model, with its keys hidden, in at most `room` bytes. */
export async function readGit(target: Target, question: Question, room: number, signal: AbortSignal): Promise<string> {
  const whole = await sendable(target, await answerTo(target, question, room, signal));
  return cutTo(whole, room, () => "Give a file or folder as path.");
}

async function answerTo(target: Target, { view, ref, path }: Question, room: number, signal: AbortSignal) {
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
