import { join } from "node:path";
import type { ReadOnlyTask } from "../../project/disk.ts";
import { type Continued, requestBox } from "../../sidebar/protocol.ts";
import { plural } from "../../text/lines.ts";
import type { textBoxes } from "../views/boxes.ts";

export interface RequestForm {
  boxes: ReturnType<typeof textBoxes>;
  compose(text: string, folder: string, continued?: Continued): Promise<void>;
  backToTask(): void;
}

/** Puts a task's request back in its box, with all that came with it. */
export async function restoreRequest({ task, contents }: ReadOnlyTask, form: RequestForm): Promise<void> {
  const [first] = task.revisions;
  const pasted = task.source === "pasted" && !task.backlog ? task.envelope : first?.by === "developer" && first.text;
  const steps = task.backlog?.steps.length;
  const note = [
    task.earlier !== undefined && "This is a follow-up: the model is told what the earlier task did.",
    steps && `The new task keeps ${plural(steps, "remaining step")} of the larger request.`,
    steps === 0 && "This is the last step of a larger request.",
  ]
    .filter(Boolean)
    .join(" ");
  await form.compose(pasted || task.request, task.root, note ? { id: task.id, note } : undefined);

  for (const { turn, about, path, picture, ...rest } of task.attachments) {
    if (turn > 0) continue;
    const data = picture && Buffer.from((await contents.bytes(picture.data)) ?? []).toString("base64");
    await form.boxes.attach(requestBox, {
      ...rest,
      path: path && join(task.root, path),
      picture: picture && data ? { ...picture, data } : undefined,
    });
  }
}
