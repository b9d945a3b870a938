import type { TaskEvent } from "../../task/events.ts";
import { underReview } from "../../task/state.ts";
import { sendable } from "../../workspace/reading/door.ts";
import type { Target } from "../../workspace/target.ts";
import { readableAmong } from "../contract/attachments.ts";
import type { ReadOnlyTask } from "../open/disk.ts";
import type { Problem } from "../ports.ts";

/** Problems as the model is told them, one to a line. Those in files that it may not read are left out. */
export async function problemLines(target: Target, problems: Problem[]): Promise<string> {
  const lines = (await readableAmong(target, problems.slice(0, 1000)))
    .slice(0, 30)
    .map((p) => `${p.path}:${p.line}: ${p.severity}: ${p.message}`);
  return sendable(target, lines.join("\n"));
}

/** If the file under review is one of `paths`, records the editor's new problems as feedback for its next write. */
export async function problemNotes(open: ReadOnlyTask, problems: Problem[], paths: string[]): Promise<TaskEvent[]> {
  const path = paths.find((each) => each === underReview(open.task));
  const lines = path && (await problemLines(open.target, problems));
  return lines
    ? [{ type: "noted", path, feedback: { text: `An earlier attempt caused these problems:\n${lines}` } }]
    : [];
}
