import { describeUsage } from "../../task/markdown.ts";
import { totalUsage } from "../../task/progress.ts";
import { pendingStep, type Step } from "../../task/state.ts";
import { plural } from "../../text/lines.ts";
import type { Row, Section } from "../protocol.ts";
import { action } from "./buttons.ts";
import { shownDiagnosis } from "./checks.ts";
import type { TaskFacts } from "./facts.ts";
import { present } from "./labels.ts";

export function streamSection({ task, live }: TaskFacts): Section {
  const { activity = [], text = "" } = live.stream ?? {};
  return {
    title: pendingStep(task)?.kind ?? "Step",
    badge: "live",
    open: true,
    rows: activity.map((label) => ({ label, icon: "chevron-right", tone: "plain" })),
    stream: text,
  };
}

export function stepsSection({ task }: TaskFacts): Section | undefined {
  if (!task.steps.length) return undefined;
  const diagnosis = shownDiagnosis(task);
  const total = totalUsage(task);
  return {
    title: "Sessions",
    badge: total.inputTokens ? describeUsage(total) : `${task.steps.length}`,
    open: false,
    rows: task.steps.slice(-200).map((step) => stepRow(step, step === diagnosis)),
  };
}

function stepRow(step: Step, isShownAbove: boolean): Row {
  const { id, kind, path, model, rules, end, usage, proposal, calls = [] } = step;
  const details = [
    step.route === "manual" ? "Copied for Cline's own extension" : `Session ${step.session}`,
    step.withoutTools ? `${model}, without tools` : model,
    usage && `${usage.finishReason}, ${plural(usage.iterations, "iteration")}, ${describeUsage(usage)}`,
    rules?.length ? `Rules: ${rules.join(", ")}` : undefined,
    ...calls.map(({ name, outcome }) => `MCP call ${name}, ${outcome}`),
    step.fault?.message,
  ];
  return {
    label: path ? `${kind} ${path}` : kind,
    icon: end === "failed" ? "error" : "comment",
    tone: end === "failed" ? "bad" : "plain",
    status: end ?? "pending",
    note: present(details).join("\n"),
    output: kind === "INSPECT" || isShownAbove ? undefined : step.text?.slice(0, 4000),
    actions: present([
      step.prompt && action("Show what was sent", { type: "showSent", step: id }),
      proposal &&
        action(`Show the proposal${proposal.edited ? ", with your edits" : ""}`, { type: "showProposal", step: id }),
    ]),
  };
}
