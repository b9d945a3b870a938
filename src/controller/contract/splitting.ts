import { contractIn } from "../../model/replies/contract.ts";
import type { ReadOnlyTask } from "../../project/disk.ts";
import { abandon } from "../../task/decide.ts";
import type { IntentOf } from "../../task/intents.ts";
import { refuse } from "../../task/refusal.ts";
import { isFinished, type Task } from "../../task/state.ts";
import type { Attachment } from "../../task/values.ts";
import { parseReply } from "../../tcaf/reply.ts";

/** One step of a decomposition or a plan becomes a task, which remembers the others. */
export function pickedStep(task: Task, { index, route }: IntentOf<"pickStep">) {
  const { request, reply, backlog } = task;
  // A step that is split again puts its parts ahead of the steps that were already waiting.
  const steps = [...(reply?.steps ?? []), ...(backlog?.steps ?? [])];
  const isOwn = index < (reply?.steps?.length ?? 0);
  const decided = [...new Set([...(backlog?.decided ?? []), ...decisionsIn(task)])];
  const step = steps[index] ?? refuse("There is no such step.");
  const next: IntentOf<"new"> = {
    type: "new",
    request: [
      step,
      `This is one step of a larger request, whose other steps are separate tasks: ${isOwn ? request : backlog?.request}`,
      ...decided.filter((said) => !(isOwn && request.includes(said))),
    ].join("\n\n"),
    folder: task.root,
    builtIn: task.source === "pasted" ? undefined : task.source === "built-in",
    route,
    continues: task.id,
    backlog: { request: backlog?.request ?? request, steps: steps.toSpliced(index, 1), decided },
  };
  return { request: next, leaving: isFinished(task) || task.approvals.length ? [] : abandon(task) };
}

/** What the developer said in a task. An answer such as "B" means nothing without its question. */
function decisionsIn({ steps, notes }: Task): string[] {
  const answers = steps.flatMap(({ kind, message }, at) => {
    if (kind !== "INSPECT" || !message) return [];
    const asked = steps.slice(0, at).findLast(({ end }) => end === "answered")?.text ?? "";
    const isProse = ["blocked", "clarification", "unknown"].includes(parseReply(asked, "task").kind);
    const question = asked && isProse && contractIn(asked) === undefined ? `The developer was asked:\n${asked}\n` : "";
    return `${question}The developer said: ${message}`;
  });
  return [...answers, ...notes.map(({ text }) => `The developer said: ${text}`)];
}

/**
 * A task's attachments, for its next step. They are not admitted again, because an earlier step may have moved a file.
 * Whether the model may read each one is judged when it is sent.
 */
export function attachmentsToCarry({ task, contents }: ReadOnlyTask): Promise<Attachment[]> {
  const loaded = async (hash: string) => Buffer.from((await contents.bytes(hash)) ?? []).toString("base64");
  return Promise.all(
    task.attachments
      .filter(({ about }) => about === undefined)
      .map(async ({ about, turn, picture, ...rest }) => ({
        ...rest,
        picture: picture && { ...picture, data: await loaded(picture.data) },
      })),
  );
}
