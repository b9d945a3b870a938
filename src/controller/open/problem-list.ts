import type { ReadOnlyTask } from "../../project/disk.ts";
import type { TaskEvent } from "../../task/events.ts";
import { underReview } from "../../task/state.ts";
import { sendable } from "../../workspace/reading/door.ts";
import { readableAmong } from "../../workspace/reading/visibility.ts";
import type { Target } from "../../workspace/target.ts";
import type { Problem } from "../ports.ts";

/** The problems that go with a step unasked must leave room for its files. */
const UNASKED_BYTES = 6000;

/**
 * Problems as the model is told them, one to a line and errors first. Those in files that it may not read are left out.
 * `cut` counts those that had no room.
 */
export async function problemList(target: Target, problems: Problem[], room = UNASKED_BYTES) {
  const isError = ({ severity }: Problem) => Number(severity === "error");
  const lines = (await readableAmong(target, problems))
    .sort((one, other) => isError(other) - isError(one))
    .map((p) => `${p.path}:${p.line}: ${p.severity}: ${p.message}`);
  let used = 0;
  const kept = lines.filter((line, at) => {
    used += Buffer.byteLength(line) + 1;
    return at === 0 || used <= room;
  });
  const cut = lines.length - kept.length;
  return { cut, text: await sendable(target, [...kept, ...(cut ? [`[${cut} more are left out.]`] : [])].join("\n")) };
}

/** If the file under review is one of `paths`, records the editor's new problems as feedback for its next write. */
export async function problemNotes(open: ReadOnlyTask, problems: Problem[], paths: string[]): Promise<TaskEvent[]> {
  const path = paths.find((each) => each === underReview(open.task));
  const lines = path && (await problemList(open.target, problems)).text;
  return lines
    ? [{ type: "feedbackAdded", path, feedback: { text: `An earlier attempt caused these problems:\n${lines}` } }]
    : [];
}
