import type { Progress } from "../../agent/agent.ts";
import { offers } from "../../agent/policy.ts";
import { addedUsage } from "../../agent/usage.ts";
import { messageOf } from "../../errors.ts";
import { withoutThoughts } from "../../replies/thoughts.ts";
import type { Fault, TaskEvent, Usage } from "../../task/events.ts";
import { pendingStep, type Step } from "../../task/state.ts";
import { type Marker, withMarker } from "../../tcaf/envelope.ts";
import { interpret } from "../answers/interpret.ts";
import type { Answer } from "../answers/listener.ts";
import { runCommandsTool } from "../finish/checks.ts";
import type { OpenTask } from "../open/open-task.ts";
import { surveyed } from "../open/side-effects.ts";
import type { Ports } from "../ports.ts";
import { briefing } from "../prompts/briefing.ts";
import { handOver } from "../prompts/prompt.ts";
import { withoutModel } from "../review/proposals.ts";
import { makeEnvelope } from "./envelope.ts";
import { asker, streamTo } from "./progress.ts";
import { referencesTool } from "./references.ts";
import { prepareTurn, type Session } from "./turn.ts";
import { firstWay, modelName, nextWay } from "./way.ts";

export interface StepOptions {
  /** The text of a WRITE's file. */
  before?: string;
  /** Follows in the turn that records the step's end, so that the task never looks idle between the two. */
  next?(): Promise<void>;
}

interface Outcome {
  text: string;
  answer?: Answer;
  fault?: Fault;
  usage?: Usage;
  toolsFailed?: string;
}

/** A started step, from its envelope to its end. It runs outside the queue, never rejects, and reports through it. */
export async function runStep(open: OpenTask, ports: Ports, step: Step, { before = "", next }: StepOptions) {
  const signal = open.signalWhile((task) => pendingStep(task)?.id === step.id);
  const isPending = () => pendingStep(open.task)?.id === step.id;
  const show = streamTo(open.live, () => open.publish());
  let blame = "runner";

  async function obtain(): Promise<Outcome | undefined> {
    const { task } = open;
    if (task.envelope === undefined && task.source === "runner")
      show({ type: "activity", text: "Run the TCAF runner" });
    const made = task.envelope === undefined ? await makeEnvelope(task, ports.runner, signal) : undefined;
    // The first request need not wait for this record: the queue keeps it ahead of the step's end.
    if (made) void open.later(() => open.note(isPending() ? [made] : []));
    const message = withMarker(made?.text ?? task.envelope ?? "", markerOf(step));
    blame = "other";

    const proposal = task.authorization && (await withoutModel(open, step, task.authorization, before));
    if (proposal) return survey(open, ports, step).then(() => ({ text: "", answer: { proposal } }));
    if (step.route === "manual") {
      const text = handOver(await briefing(open, step), message);
      const [prompt] = await Promise.all([open.contents.put(text), survey(open, ports, step)]);
      signal.throwIfAborted();
      await ports.editor.copy(text);
      return void (await open.later(() =>
        open.note(isPending() ? [{ type: "sent", step: step.id, prompt, rules: [] }] : []),
      ));
    }
    blame = "settings";
    const settings = await ports.runSettings(task.root);
    blame = "other";
    const onIgnored = (path: string) => {
      open.live.unread = [...new Set([...(open.live.unread ?? []), path])].slice(-20);
    };
    return runSession(open, ports, { step, settings, message, before, signal, onIgnored }, show);
  }

  const outcome = await obtain().catch(
    (error): Outcome => ({ text: "", fault: { kind: blame, message: messageOf(error) } }),
  );
  if (!outcome) return;
  await open.later(async () => {
    const { text, answer, fault, usage, toolsFailed } = outcome;
    const spent: TaskEvent[] = usage ? [{ type: "spent", step: step.id, usage }] : [];
    if (!isPending()) return open.note(spent);
    const failed = (fault: Fault): TaskEvent[] => [{ type: "stepEnded", step: step.id, end: "failed", fault }];
    const ending =
      fault && !answer
        ? failed(fault)
        : await interpret(open.task, open.target, step, text, answer).catch((error) =>
            failed({ kind: "other", message: messageOf(error) }),
          );
    const why = toolsFailed && `${toolsFailed} This task goes on without tools.`;
    await open.note([...spent, ...ending, ...(why ? [{ type: "toolsFailed", step: step.id, why } as const] : [])]);
    await next?.();
  });
}

/** Briefs the model and runs it, again without tools or with less where it cannot manage. */
async function runSession(
  open: OpenTask,
  ports: Ports,
  session: Session,
  show: (progress: Progress) => void,
): Promise<Outcome> {
  const { step, settings, signal } = session;
  const tell = (text: string) => show({ type: "activity", text });
  const ask = asker(open.live, () => open.publish());
  const mayRun = step.kind !== "INSPECT" && offers(settings.policy, "run_commands");
  let usage: Usage = { finishReason: "", iterations: 0, inputTokens: 0, outputTokens: 0 };
  let surveying: Promise<void> | undefined;

  for (let way = await firstWay(open.task, step, settings, ports.agent); ; ) {
    const { turn, listener, shown, rules } = await prepareTurn(open, session, way);
    const { usesOf } = ports.editor;
    if (usesOf && step.kind === "INSPECT") turn.tools.push(referencesTool(open.target, usesOf));
    if (mayRun) turn.tools.push(...runCommandsTool(open, ports, ask));
    const facts = { step: step.id, model: modelName(settings.model), rules, withoutTools: way.withoutTools };
    signal.throwIfAborted();
    const result = await ports.agent.run(turn, {
      signal,
      approve: ({ server, tool, input }) => ask(`Call ${tool} on the MCP server ${server}`, input, signal),
      async hear(text) {
        const remedy = await listener?.hear(withoutThoughts(text));
        if (remedy) tell(`Ask again: ${remedy.split("\n", 1)[0]}`);
        return remedy;
      },
      onProgress(progress) {
        show(progress);
        if (progress.type === "called")
          void open.later(() => open.note([{ type: "called", step: step.id, call: progress.call }]));
        if (progress.type !== "sent") return;
        const text = `# System\n\n${progress.system}\n\n# Tools\n\n${progress.tools.join(", ") || "None"}\n\n# Message\n\n${turn.prompt}`;
        void open.later(async () =>
          open.note([{ type: "sent", prompt: (await open.contents.put(text).catch(ports.log)) ?? "", ...facts }]),
        );
        if (shown.length) tell(`Start with ${shown.join(", ")}`);
        if (step.kind !== "INSPECT") surveying ??= survey(open, ports, step);
      },
    });
    // The survey must describe the project as it was before this step's write.
    await surveying;
    usage = { ...addedUsage(usage, result), finishReason: result.finishReason };
    const { answer, misshapen } = listener ?? {};
    const again = !answer && !signal.aborted && nextWay(way, settings, result, misshapen);
    if (!again) {
      const { text, fault } = result;
      const remedy = fault?.kind === "tools" ? ' Set taskContract.model.tools to "auto" or "off".' : "";
      return {
        text,
        answer,
        usage,
        toolsFailed: way.toolsFailed,
        fault: fault && { kind: fault.kind, message: fault.message + remedy },
      };
    }
    way = again.way;
    tell(again.why);
  }
}

const survey = (open: OpenTask, { log }: Ports, step: Step) =>
  surveyed(open, step, log).then((events) => (events.length ? open.later(() => open.note(events)) : undefined));

/** TCAF has no marker for a diagnosis, which like a validation only reads the result of the work. */
const markerOf = ({ kind, path = "" }: Step): Marker =>
  kind === "WRITE" ? { step: kind, path } : { step: kind === "INSPECT" ? kind : "VALIDATE" };
