import { draftOfStep } from "../../task/drafts.ts";
import { openSteps } from "../../task/jobs.ts";
import { describeRun, describeUsage } from "../../task/markdown.ts";
import { stepName } from "../../task/notice.ts";
import type { Step, Task } from "../../task/state.ts";
import type { Tried } from "../../task/values.ts";
import { firstChars, lastChars } from "../../text/cutting.ts";
import { plural } from "../../text/lines.ts";
import type { Row, Section } from "../protocol.ts";
import { action } from "./buttons.ts";
import { shownDiagnosis } from "./checks.ts";
import type { TaskFacts } from "./facts.ts";
import { present } from "./labels.ts";
import { placeName } from "./next-rehearse.ts";
import { runningRow } from "./rehearsal.ts";

/** One session shows all that it does. Several show a line each. */
export function streamSection(facts: TaskFacts): Section | undefined {
  const steps = openSteps(facts.task).map(({ id, path }) => ({ path, ...facts.live.streams.get(id) }));
  const { activity = [], text = "" } = steps[0] ?? {};
  const rows: Row[] =
    steps.length > 1
      ? steps.map(({ path = "", activity }) => ({
          label: path,
          literal: true,
          icon: "loading",
          tone: "active",
          note: activity?.at(-1),
        }))
      : activity.slice(-8).map((label) => ({ label, icon: "chevron-right", tone: "plain" }));
  rows.push(...runningRow(facts));
  if (!rows.length && !text) return undefined;
  return {
    title: "What the model is doing",
    open: true,
    rows,
    stream: steps.length > 1 ? "" : text,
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
  return {
    title: "Sessions",
    badge: `${task.steps.length}`,
    open: false,
    rows: task.steps
      .slice(-200)
      .flatMap((step) => [stepRow(task, step, step === diagnosis), ...(step.tried ?? []).map(triedRow)]),
  };
}

function stepRow(task: Task, step: Step, isShownAbove: boolean): Row {
  const { id, kind, path, model, rules, end, usage, calls = [] } = step;
  const { proposal } = draftOfStep(task, id) ?? {};
  const details = [
    step.route === "manual" ? "Copied for Cline's own extension" : `Session ${step.session}`,
    step.withoutTools ? `${model}, without tools` : model,
    usage &&
      present([usage.finishReason || undefined, plural(usage.iterations, "iteration"), describeUsage(usage)]).join(
        ", ",
      ),
    rules?.length ? `Rules: ${rules.join(", ")}` : undefined,
    ...calls.map(({ name, outcome }) => `MCP call ${name}, ${outcome}`),
    step.fault?.message,
  ];
  return {
    label: path ? `${kind} ${path}` : stepName(task, kind),
    icon: end === "failed" ? "error" : "comment",
    tone: end === "failed" ? "bad" : "plain",
    status: end ?? "pending",
    note: present(details).join("\n"),
    output: kind === "INSPECT" || isShownAbove ? undefined : step.text && firstChars(step.text, 4000),
    actions: present([
      step.prompt && action("Show what was sent", { type: "showSent", step: id }),
      proposal &&
        action(`Show the draft${proposal.edited ? ", with your edits" : ""}`, { type: "showProposal", step: id }),
    ]),
  };
}

function triedRow({ command, place, result }: Tried): Row {
  const isUnrun = result?.exitCode === null && !result.durationMs;
  return {
    label: command,
    literal: true,
    icon: "terminal",
    tone: "plain",
    status: !result ? "declined" : isUnrun ? "stopped" : `tried ${placeName(place)}`,
    note: result && present([!isUnrun && describeRun(result), result.trouble]).join(". "),
    output: result && lastChars(result.output.trim(), 4000),
  };
}
