import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { readTask, storeFor } from "../../store/tasks.ts";
import type { TaskEvent } from "../../task/events.ts";
import type { IntentOf } from "../../task/intents.ts";
import { refuse } from "../../task/refusal.ts";
import type { Task } from "../../task/state.ts";
import { envelopeFault, readEnvelope } from "../../tcaf/envelope.ts";
import { titleToStore } from "../../workspace/reading/door.ts";
import { lookForSecrets } from "../../workspace/reading/secrets.ts";
import type { Ports } from "../ports.ts";
import { readReply } from "../steps/interpret.ts";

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
  const title = await titleFor(ports, root, pasted?.request ?? request);
  const context = { backlog: intent.backlog ?? carried.backlog, earlier: earlier ?? carried.earlier, ...title };
  // The steps of a pasted request stay under its envelope.
  const envelope = context.backlog && operation === "task" ? carried.envelope : undefined;
  const events: TaskEvent[] = pasted
    ? await fromEnvelope(root, request, pasted, context)
    : envelope
      ? [
          { type: "started", request, operation, source: "pasted", ...context },
          { type: "enveloped", source: "pasted", text: envelope },
        ]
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
  const request = (reply.type === "contractRevised" && reply.revision.contract.goal) || text;
  const source = (builtIn ?? !(await ports.runner())) ? "built-in" : "runner";
  const { backlog, earlier } = await carriedOver(ports, root, continues);
  const title = await titleFor(ports, root, request);
  const events: TaskEvent[] = [{ type: "started", request, operation, source, backlog, earlier, ...title }, reply];
  return { root, events };
}

type Context = Pick<Task, "backlog" | "earlier" | "title">;

/** A fault here must not lose the request. The first step meets it again, and reports it. */
const titleFor = (ports: Ports, root: string, request: string) =>
  lookForSecrets(ports.target(root))
    .then(() => titleToStore(ports.target(root), request))
    .catch(() => ({}));

/** Nothing comes from a task that has been deleted since, or that belongs to another folder. */
async function carriedOver(ports: Ports, root: string, id?: string): Promise<Context & { envelope?: string }> {
  const journal = id === undefined ? undefined : await readTask(storeFor(ports.storage, root), id).catch(ports.log);
  const { backlog, earlier, source, operation, envelope } = journal?.task ?? {};
  // The envelope of a plan would only ask for another plan.
  return { backlog, earlier, envelope: source === "pasted" && operation === "task" ? envelope : undefined };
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
