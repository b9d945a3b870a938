import type { Progress } from "../../agent/agent.ts";
import { offers } from "../../agent/policy.ts";
import { addedUsage } from "../../agent/usage.ts";
import { fileChangeOf } from "../../contract/revision.ts";
import { messageOf } from "../../errors.ts";
import { withoutThoughts } from "../../replies/thoughts.ts";
import type { Fault, TaskEvent, Usage } from "../../task/events.ts";
import { type Authorization, fileState, pendingStep, type Step, shownRevision, type Task } from "../../task/state.ts";
import { withMarker } from "../../tcaf/envelope.ts";
import { linkIn } from "../../workspace/files/links.ts";
import { interpret } from "../answers/interpret.ts";
import { runCommandsTool } from "../finish/checks.ts";
import type { OpenTask } from "../open/open-task.ts";
import { surveyed } from "../open/side-effects.ts";
import type { Ports } from "../ports.ts";
import { briefing } from "../prompts/briefing.ts";
import { handOver } from "../prompts/prompt.ts";
import { propose } from "../review/proposals.ts";
import { makeEnvelope } from "./envelope.ts";
import { asker, streamTo } from "./progress.ts";
import { prepareTurn, type Session } from "./turn.ts";
import { firstWay, modelName, nextWay } from "./way.ts";

/**
 * A started step, from its envelope to its end: brief, run, interpret, record. It runs outside the queue, never
 * rejects, and reports back through the queue. `before` is the text of a WRITE's file.
 */
export async function runStep(open: OpenTask, ports: Ports, step: Step, before = ""): Promise<void> {
  const { id, kind, path = "" } = step;
  const signal = open.signalWhile((task) => pendingStep(task)?.id === id);
  const show = streamTo(open.live, () => open.publish());
  const ask = asker(open.live, () => open.publish());
  const tell = (text: string) => show({ type: "activity", text });
  const note = (events: TaskEvent[]) => open.later(() => open.note(events));
  const noteIfPending = (events: () => Promise<TaskEvent[]> | TaskEvent[]) =>
    open.later(async () => open.note(pendingStep(open.task)?.id === id ? await events() : []));
  const failed = (fault: Fault): TaskEvent[] => [{ type: "stepEnded", step: id, end: "failed", fault }];
  let surveying: Promise<void> | undefined;
  const survey = () => (surveying ??= surveyed(open, step, ports.log).then(note));

  let blame = "runner";
  try {
    if (open.task.envelope === undefined && open.task.source === "runner") tell("Run the TCAF runner");
    const made = open.task.envelope === undefined ? await makeEnvelope(open.task, ports.runner, signal) : undefined;
    // The first request need not wait for this record: the queue keeps it ahead of the step's end.
    if (made) void noteIfPending(() => [made]);
    const message = withMarker(
      made?.text ?? open.task.envelope ?? "",
      kind === "WRITE" ? { step: kind, path } : { step: kind },
    );
    blame = "other";

    if (step.route === "manual") {
      const text = handOver(await briefing(open, step), message);
      const [prompt] = await Promise.all([open.contents.put(text), survey()]);
      signal.throwIfAborted();
      await ports.editor.copy(text);
      return await noteIfPending(() => [{ type: "sent", step: id, prompt, rules: [] }]);
    }

    const { authorization } = open.task;
    if (authorization && isPlainDeletion(open.task, authorization)) {
      const [deletion] = await Promise.all([propose(open, authorization, before, null), survey()]);
      return await noteIfPending(() =>
        interpret(open.task, open.target, step, "", { proposal: { ...deletion, edited: false } }),
      );
    }

    blame = "settings";
    const settings = await ports.runSettings(open.task.root);
    blame = "other";
    const mayRun = kind !== "INSPECT" && offers(settings.policy, "run_commands");
    const session: Session = {
      step,
      settings,
      message,
      before,
      signal,
      tools: mayRun ? runCommandsTool(open, ports, ask) : [],
    };
    let usage: Usage = { finishReason: "", iterations: 0, inputTokens: 0, outputTokens: 0 };

    for (let way = await firstWay(open.task, step, settings, ports.agent); ; ) {
      // Brief.
      const { turn, listener, shown, rules } = await prepareTurn(open, session, way);
      signal.throwIfAborted();

      // Run.
      const facts = { step: id, model: modelName(settings.model), rules, withoutTools: way.withoutTools };
      const onProgress = (progress: Progress) => {
        show(progress);
        if (progress.type === "called") void note([{ type: "called", step: id, call: progress.call }]);
        if (progress.type !== "sent") return;
        const text = `# System\n\n${progress.system}\n\n# Tools\n\n${progress.tools.join(", ") || "None"}\n\n# Message\n\n${turn.prompt}`;
        void open.later(async () =>
          open.note([{ type: "sent", prompt: (await open.contents.put(text).catch(ports.log)) ?? "", ...facts }]),
        );
        if (shown.length) tell(`Start with ${shown.join(", ")}`);
        if (kind !== "INSPECT") void survey();
      };
      const result = await ports.agent.run(turn, {
        signal,
        onProgress,
        approve: ({ server, tool, input }) => ask(`Call ${tool} on the MCP server ${server}`, input, signal),
        async hear(text) {
          const remedy = await listener?.hear(withoutThoughts(text));
          if (remedy) tell(`Ask again: ${remedy.split("\n", 1)[0]}`);
          return remedy;
        },
      });
      // The survey must describe the project as it was before this step's write.
      await surveying;
      usage = { ...addedUsage(usage, result), finishReason: result.finishReason };
      const { answer, misshapen } = listener ?? {};
      const next = !answer && !signal.aborted && nextWay(way, settings, result, misshapen);
      if (next) {
        way = next.way;
        tell(next.why);
        continue;
      }

      // Interpret, and record. Tokens count even if the step was stopped.
      const { text, fault } = result;
      const remedy = fault?.kind === "tools" ? ' Set taskContract.model.tools to "auto" or "off".' : "";
      const why = way.toolsFailed && `${way.toolsFailed} This task goes on without tools.`;
      return await open.later(async () => {
        const spent: TaskEvent = { type: "spent", step: id, usage };
        if (pendingStep(open.task)?.id !== id) return open.note([spent]);
        const outcome =
          fault && !answer
            ? failed({ kind: fault.kind, message: fault.message + remedy })
            : await interpret(open.task, open.target, step, text, answer).catch((error) =>
                failed({ kind: "other", message: messageOf(error) }),
              );
        await open.note([spent, ...outcome, ...(why ? [{ type: "toolsFailed", step: id, why } as const] : [])]);
      });
    }
  } catch (error) {
    await noteIfPending(() => failed({ kind: blame, message: messageOf(error) }));
  }
}

/** It needs no model, unless the developer has since said something about it. */
const isPlainDeletion = (task: Task, { path, origin }: Authorization) =>
  fileChangeOf(shownRevision(task), path)?.action === "delete" &&
  origin.before !== null &&
  (linkIn(origin.before) !== undefined || !fileState(task, path).feedback.length);
