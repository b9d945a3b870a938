import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { readTask, storeFor } from "../../store/tasks.ts";
import { abandon } from "../../task/decide.ts";
import type { TaskEvent } from "../../task/events.ts";
import type { IntentOf } from "../../task/intents.ts";
import { refuse } from "../../task/refusal.ts";
import { isFinished, type Task } from "../../task/state.ts";
import { envelopeFault, readEnvelope } from "../../tcaf/envelope.ts";
import { parseReply } from "../../tcaf/reply.ts";
import { readReply } from "../answers/interpret.ts";
import type { Ports } from "../ports.ts";

// The ways in which a task begins. Each gives its folder and its first events.

export async function requested(ports: Ports, intent: IntentOf<"new">, earlier?: string) {
  const { request, operation = "task" } = intent;
  // The runner's other operations can start from the project alone.
  if (!request.trim() && operation === "task") refuse("Type a request first.");
  const fault = envelopeFault(request);
  if (fault) refuse(fault);
  const pasted = readEnvelope(request);
  const root = await bindTarget(ports, intent.folder ?? pasted?.target);
  // A runner that was chosen and has gone must fail in the open, not give way to the built-in envelope.
  const source = (intent.builtIn ?? !(await ports.runner())) ? "built-in" : "runner";
  if (!pasted && source === "built-in" && operation !== "task") {
    refuse(`"${operation}" needs the TCAF runner. Put tcaf on PATH, or set taskContract.runner.command.`);
  }
  const carried = await carriedOver(ports, root, intent.continues);
  const context = { backlog: intent.backlog ?? carried.backlog, earlier: earlier ?? carried.earlier };
  const events: TaskEvent[] = pasted
    ? await fromEnvelope(root, request, pasted, context)
    : [{ type: "started", request, operation, source, ...context }];
  return { root, events };
}

export async function imported(
  ports: Ports,
  { text, folder, builtIn, operation = "task", continues }: IntentOf<"importContract">,
) {
  const root = await bindTarget(ports, folder);
  if (readEnvelope(text)?.adapter)
    refuse("This is a Run Envelope, which holds no contract yet. Inspect with it instead.");
  const reply = await readReply(ports.target(root), text, "developer");
  if (reply.type === "replied" && !["blocked", "decomposition", "plan"].includes(reply.reply.kind)) {
    refuse('This text is no Task Contract: it needs fields such as "Goal:" and "Modify:".');
  }
  const request = (reply.type === "drafted" && reply.revision.contract.goal) || text;
  const source = (builtIn ?? !(await ports.runner())) ? "built-in" : "runner";
  const context = await carriedOver(ports, root, continues);
  const events: TaskEvent[] = [{ type: "started", request, operation, source, ...context }, reply];
  return { root, events };
}

type Context = Pick<Task, "backlog" | "earlier">;

/** Nothing comes from a task that has been deleted since, or that belongs to another folder. */
async function carriedOver(ports: Ports, root: string, id?: string): Promise<Context> {
  const journal = id === undefined ? undefined : await readTask(storeFor(ports.storage, root), id).catch(ports.log);
  return { backlog: journal?.task.backlog, earlier: journal?.task.earlier };
}

/** One step of a decomposition or a plan becomes a task, which remembers the others. */
export function pickedStep(task: Task, { index, route }: IntentOf<"pickStep">) {
  const { request, reply, backlog } = task;
  // A step that is split again puts its parts ahead of the steps that were already waiting.
  const steps = [...(reply?.steps ?? []), ...(backlog?.steps ?? [])];
  const isOwn = index < (reply?.steps?.length ?? 0);
  const decided = [...new Set([...(backlog?.decided ?? []), ...(reply?.steps ? decisionsIn(task) : [])])];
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

/** What the developer said on the way to a decomposition. An answer such as "B" means nothing without its question. */
function decisionsIn({ steps }: Task): string[] {
  return steps.flatMap(({ message }, at) => {
    const asked = steps.slice(0, at).findLast(({ text }) => text)?.text ?? "";
    const question =
      parseReply(asked, "task").kind === "blocked" ? `The developer was asked:\n${asked.slice(0, 4000)}\n` : "";
    return message ? `${question}The developer said: ${message}` : [];
  });
}

async function fromEnvelope(
  root: string,
  text: string,
  { adapter, target, request, operation = "task" }: NonNullable<ReturnType<typeof readEnvelope>>,
  context: Context,
): Promise<TaskEvent[]> {
  if (adapter !== undefined && adapter !== "cline") {
    refuse(`This envelope was made for the adapter "${adapter}". Make it again with --adapter cline.`);
  }
  if (target !== undefined && (await real(resolve(root, target))) !== root) {
    refuse(`This envelope was made for ${target}, but the task's folder is ${root}.`);
  }
  return [
    { type: "started", request: request || `TCAF ${operation}`, operation, source: "pasted", ...context },
    { type: "enveloped", source: "pasted", text },
  ];
}

async function bindTarget(ports: Ports, folder?: string): Promise<string> {
  const roots = await ports.folders();
  const [first] = roots;
  if (first === undefined) refuse("No folder is open. Open the project that the task is for.", "openFolder");
  if (folder === undefined) {
    return roots.length === 1 ? first : refuse("Several folders are open. Name the one that the task is for.");
  }
  const wanted = await real(resolve(first, folder));
  return roots.find((root) => root === wanted) ?? refuse(`The target ${folder} is not open in this window.`);
}

const real = (path: string) => realpath(path).catch(() => path);
