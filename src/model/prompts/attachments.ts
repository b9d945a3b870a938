import type { Traits } from "../../agent/agent.ts";
import type { ReadOnlyTask } from "../../project/disk.ts";
import type { Step, Task } from "../../task/state.ts";
import type { Attachment } from "../../task/values.ts";
import { firstChars, lastChars } from "../../text/cutting.ts";
import type { Sendable } from "../../text/sendable.ts";
import { sendable } from "../../workspace/reading/door.ts";
import { treeOf } from "../../workspace/reading/listing.ts";
import { visibleText } from "../../workspace/reading/reads.ts";
import { visibilityOf } from "../../workspace/reading/visibility.ts";
import type { Target } from "../../workspace/target.ts";
import type { Briefing } from "./types.ts";

/** A file attached to the request goes only to INSPECT. Later steps learn what matters in it from the contract. */
export const attachmentsFor = ({ attachments }: Task, { kind, path, isRequest }: Step) =>
  attachments.filter(({ about, text, picture }) =>
    about ? about === path : kind === "INSPECT" || isRequest || text !== undefined || picture,
  );

/** An attached file's current text, some of its lines, or a folder's listing. Undefined if the file is gone or has become hidden. */
export async function attachedText(target: Target, { path, lines, text }: Attachment): Promise<Sendable | undefined> {
  if (text !== undefined || path === undefined) return sendable(target, text ?? "", { path }).catch(() => undefined);
  const visibility = await visibilityOf(target);
  if (path.endsWith("/")) {
    const { rows, omitted } = await treeOf(
      visibility,
      path.slice(0, -1).replace(/^\.$/, ""),
      200,
      new AbortController().signal,
    );
    return sendable(target, [...rows, ...(omitted ? [`[${omitted} more entries are cut.]`] : [])].join("\n"));
  }
  const whole = await visibleText(visibility, path);
  const selected = lines && whole?.split(/\r\n?|\n/).slice(lines[0] - 1, lines[1]);
  return selected ? sendable(target, selected.join("\n")) : whole;
}

/** Throws if the developer has just attached a picture, and the model is known to take none. */
export async function picturesFor(
  { task, contents }: ReadOnlyTask,
  step: Step,
  { traits, resume }: { traits: Traits; resume: boolean },
) {
  const own = task.steps.findLastIndex(({ id }) => id === step.id);
  if (traits.images === false) {
    if (!task.attachments.some(({ picture, turn }) => picture && turn === own)) return [];
    throw new Error("This model takes no pictures. Choose one that does, or try again to go on without them.");
  }
  // A resumed session already has the pictures of its earlier turns.
  const all = attachmentsFor(task, step)
    .filter(({ turn }) => !resume || task.steps.slice(turn, own).every(({ end }) => end !== "answered"))
    .flatMap(({ picture }) => picture ?? []);
  const encoded = async (hash: string) => Buffer.from((await contents.bytes(hash)) ?? []).toString("base64");
  return Promise.all(all.map(async ({ mediaType, data }) => ({ mediaType, data: await encoded(data) })));
}

/** The names of the attachments that the step gets only in part, if there are any. */
export function cutAmong({ attached }: Briefing): string[] | undefined {
  const names = attached.filter(({ isCut }) => isCut).map(({ name }) => name);
  return names.length ? names : undefined;
}

/** A diff says most at its start, and a terminal's output at its end. */
export function withoutMiddle(text: Sendable, most: number): string {
  const cut = "\n[The middle is cut.]\n";
  const half = Math.max(1, Math.floor((most - cut.length) / 2));
  return text.length <= most ? text : firstChars(text, half) + cut + lastChars(text, half);
}
