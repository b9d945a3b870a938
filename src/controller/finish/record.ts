import type { ReadOnlyTask } from "../../project/disk.ts";
import { recordMarkdown } from "../../task/markdown.ts";
import { recordOf } from "../../task/record.ts";
import { sendable } from "../../workspace/reading/door.ts";
import { lookForSecrets } from "../../workspace/reading/secrets.ts";
import type { Target } from "../../workspace/target.ts";

/** The record as it leaves the editor. The journal has what the developer typed as it was, with any secret in it. */
export async function sharedRecord({ task, disk, target }: ReadOnlyTask, format: "markdown" | "json"): Promise<string> {
  await lookForSecrets(target);
  // These are cut for the record, and half of a secret would not be recognised.
  const hide = async (text?: string) => text && (await sendable(target, text));
  const shown = {
    ...task,
    request: await sendable(target, task.request),
    revisions: await Promise.all(task.revisions.map(async (it) => ({ ...it, amendment: await hide(it.amendment) }))),
    evidence: await Promise.all(
      task.evidence.map(async (it) => ({ ...it, output: (await hide(it.output)) ?? it.output })),
    ),
  };
  return format === "json" ? jsonOf(target, recordOf(shown, disk)) : sendable(target, recordMarkdown(shown, disk));
}

/** Each string is filtered by itself. In JSON, a key at the start of a line would follow the `n` of `\n`, and be missed. */
async function jsonOf(target: Target, record: object): Promise<string> {
  const hidden = new Map<unknown, string>();
  JSON.stringify(record, (_name, value) => {
    if (typeof value === "string") hidden.set(value, value);
    return value;
  });
  for (const [value, text] of hidden) hidden.set(value, await sendable(target, text));
  return JSON.stringify(record, (_name, value) => hidden.get(value) ?? value, 2);
}
