import type { Tried } from "../../task/events.ts";
import { describeRun, describeUsage } from "../../task/markdown.ts";
import { totalUsage } from "../../task/progress.ts";
import type { Step } from "../../task/state.ts";
import { plural } from "../../text/lines.ts";
import type { Row, Section } from "../protocol.ts";
import { action } from "./buttons.ts";
import { shownDiagnosis } from "./checks.ts";
import type { TaskFacts } from "./facts.ts";
import { present } from "./labels.ts";
import { placeName } from "./next-rehearse.ts";
import { runningRow } from "./rehearsal.ts";

export function streamSection(facts: TaskFacts): Section {
  const { activity = [], text = "" } = facts.live.stream ?? {};
  return {
    title: "What the model is doing",
    open: true,
    rows: [...activity.map((label): Row => ({ label, icon: "chevron-right", tone: "plain" })), ...runningRow(facts)],
    stream: text,
  };
}

export function cutSection({ task }: TaskFacts): Section | undefined {
  const names = [...new Set(task.steps.flatMap(({ cut = [] }) => cut))];
  if (!names.length) return undefined;
  return {
    title: "Sent only in part",
    badge: `${names.length}`,
    open: true,
    rows: names.map((label) => ({ label, icon: "warning", tone: "warning" })),
    note: "The model has no room for all of it. Attach the part that matters, or choose a model with a larger window.",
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
    rows: task.steps
      .slice(-200)
      .flatMap((step) => [stepRow(step, step === diagnosis), ...(step.tried ?? []).map(triedRow)]),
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

function triedRow({ command, place, result }: Tried): Row {
  return {
    label: command,
    literal: true,
    icon: "terminal",
    tone: "plain",
    status: result ? `tried ${placeName(place)}` : "declined",
    note: result && present([describeRun(result), result.trouble]).join(". "),
    output: result?.output.trim().slice(-4000),
  };
}
