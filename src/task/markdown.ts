import { code, fence } from "../text/quoting.ts";
import type { totalUsage } from "./progress.ts";
import { changedUnderCheck } from "./progress.ts";
import { findingsIn, lostTestsIn } from "./proof.ts";
import { recordOf } from "./record.ts";
import { namesIn } from "./rehearsal.ts";
import type { Disk, Task } from "./state.ts";
import { describeTests } from "./test-results.ts";
import type { Evidence, Hash } from "./values.ts";

type TaskRecord = ReturnType<typeof recordOf>;
type Part = string | false | undefined;

/** The record, for a pull request. Every text from a person, a model or a program is inside a code span or a fence. */
export function recordMarkdown(task: Task, disk: Disk): string {
  const record = recordOf(task, disk);
  const { acceptance, review, steps } = record;
  const calls = steps.flatMap((step) => step.calls ?? []);
  const parts: Part[] = [
    `## Task Contract: ${code(record.taskId ?? record.title)}`,
    list(summary(record)),
    ...record.revisions.flatMap((revision, i) => [
      `### ${i ? `Amendment ${i}` : "Contract"}, ${revision.approvedAt ? `approved ${revision.approvedAt}` : "not approved"}`,
      fence(revision.text),
      `Files: ${names(revision.files) || "none"}`,
    ]),
    ...section(
      "Rejected amendments",
      record.rejectedAmendments.map(
        ({ amendment, files, reason }) =>
          `${amendment ? code(amendment.slice(0, 300)) : names(files)}${reason ? `, with the reason ${code(reason)}` : ""}`,
      ),
    ),
    ...section(
      "Writes (SHA-256)",
      record.writes.map((w) => `${code(w.path)}: ${shown(w.before)} → ${shown(w.after)} (${w.by}, ${w.at})`),
    ),
    ...steps.flatMap(({ path = "", proposal }) =>
      proposal?.fate === "applied" && proposal.handEdits
        ? [`Hand edits to the draft of ${code(path)}:`, fence(proposal.handEdits)]
        : [],
    ),
    ...section(
      "Final files (SHA-256)",
      record.files.map(
        ({ path, status, hash = null, gone, editedAfterWrite }) =>
          `${code(path)}: ${status}${gone ? ", but the change is gone" : editedAfterWrite ? ", edited after the write" : ""}, ${shown(hash)}`,
      ),
    ),
    ...section(
      "Comments on the drafts",
      record.comments.map(({ path, line, comments }) => {
        const said = comments.map(
          ({ by, text }) => `${by === "developer" ? "the developer" : "the model"}: ${code(text)}`,
        );
        return `${code(line ? `${path}:${line}` : path)}, ${said.join("; ")}`;
      }),
    ),
    "### Checks",
    ...checks(record),
    ...section("What the tests show", testsShow(task, record)),
    ...section("Rehearsals (on drafts, so not evidence)", rehearsals(record)),
    ...section(
      "Commands that the model tried",
      steps.flatMap(({ kind, tried = [] }) =>
        tried.map(
          ({ command, place, result }) =>
            `${code(command)}, ${kind}: ${result ? `${describeRun(result)}, in the ${place}` : "declined"}`,
        ),
      ),
    ),
    ...section(
      "MCP calls",
      calls.map(({ name, input, outcome }) => `${code(name)}, ${outcome}: ${code(input)}`),
    ),
    review &&
      `### The model's review (an opinion, not evidence${review.stale ? "; stale, since files changed after it" : ""})\n\n${fence(review.text)}`,
    ...section("Changed outside the contract", acceptance?.changedOutside.map(code) ?? []),
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

function summary(record: TaskRecord): Part[] {
  const {
    acceptance,
    commit,
    changedSinceAcceptance: changed = [],
    commitDifferences = [],
    uncommittedByHooks = [],
    ownWorkLeftOut = [],
    checkedWithUncommitted = [],
  } = record;
  const models = [...new Set(record.steps.flatMap((step) => step.model ?? []))];
  return [
    `Goal: ${code(record.title)}`,
    `State: **${record.state}**${record.outcome ? `, outcome **${record.outcome}**` : ""}`,
    ...record.overturned.map(
      ({ acceptedAt, outcome, commit, at }) =>
        `Accepted ${acceptedAt} as ${outcome}${commit ? `, committed as ${commit}` : ""}, and reopened by an Undo ${at}`,
    ),
    acceptance && `Accepted ${acceptance.at}${acceptance.reason ? `, with the reason ${code(acceptance.reason)}` : ""}`,
    commit && `Commit: ${commit}${record.commitWasFound ? ", found in the repository" : ""}`,
    changed.length > 0 &&
      `Changed ${commit ? "between acceptance and commit" : "since acceptance"}, so not covered: ${names(changed)}`,
    ...[...Map.groupBy(commitDifferences, ({ kind }) => kind)].map(
      ([kind, all]) => `In the commit, ${kind}: ${names(all.map(({ path }) => path))}`,
    ),
    ownWorkLeftOut.length > 0 && `The developer's own changes stayed uncommitted in: ${names(ownWorkLeftOut)}`,
    checkedWithUncommitted.length > 0 &&
      `The checks passed with work that the commit leaves out, in: ${names(checkedWithUncommitted)}`,
    uncommittedByHooks.length > 0 && `Changed by a hook and left uncommitted: ${names(uncommittedByHooks)}`,
    ...record.checks.map(
      ({ edited, text, command = "" }) =>
        edited && command !== text && `The developer changed a check from ${code(text)} to ${code(command)}`,
    ),
    `Envelope: ${record.envelope}`,
    models.length > 0 && `Model: ${names(models)}; ${describeUsage(record.total)}`,
  ];
}

function checks({ checks, evidence: runs }: TaskRecord): Part[] {
  const result = (evidence: Evidence) =>
    describeEvidence(evidence) + changedInRun(evidence) + (evidence.note ? `: ${code(evidence.note)}` : "");
  const output = (evidence?: Evidence) => evidence?.output?.trim() && fence(evidence.output.slice(-1500));
  const earlier = runs.filter((run) => !checks.some(({ evidence }) => evidence === run));
  return [
    checks.length === 0 && "None.",
    ...checks.flatMap(({ text, command, status, stopped, edited, evidence }) => [
      `${code(command ?? text)}${edited ? ` (edited from ${code(text)})` : ""}: **${status}**` +
        (evidence ? `, ${result(evidence)}` : "") +
        (stopped ? ". Its last run was stopped" : ""),
      output(evidence),
    ]),
    earlier.length > 0 && "### Earlier runs",
    ...earlier.flatMap((run) => [
      `${code(run.command ?? run.check)}: ${run.passed ? "passed" : "failed"} ${run.at}, ${result(run)}`,
      !run.passed && output(run),
    ]),
  ];
}

function testsShow({ trials }: Task, { proof }: TaskRecord): string[] {
  const last = trials.at(-1);
  if (!last) return [];
  const old = namesIn(last, "oldFailures");
  return [
    lostTestsIn(last, names) ?? [],
    old.length ? `These failed before this task too: ${names(old)}.` : [],
    proof?.status === "stale"
      ? "The experiments are stale, since files changed after them."
      : findingsIn(last, names).map(({ text }) => text),
  ].flat();
}

function rehearsals({ rehearsals: trials, steps }: TaskRecord): string[] {
  const tests = new Set(
    steps.flatMap(({ path, proposal, takenBack }) => ((proposal?.repairedTest || takenBack === "test") && path) || []),
  );
  return [
    ...trials.map(({ round, place, runs, blind, changed, at }) => {
      const results = runs
        .map(
          (run) =>
            `${code(run.command)} ${describeRun(run)}${run.trouble ? `, inconclusive: ${code(run.trouble)}` : ""}`,
        )
        .join("; ");
      const harm = changed ? `. Changed in the project meanwhile: ${names(changed)}` : "";
      return `${round ? `After repair ${round}` : "Before any repair"}, in the ${place}, ${at}: ${results}${blind ? ". It could not see the drafts" : ""}${harm}`;
    }),
    ...[...tests].map((path) => `A repair changed a test in ${code(path)}`),
  ];
}

export const describeRun = ({ exitCode, durationMs, tests }: Pick<Evidence, "exitCode" | "durationMs" | "tests">) =>
  `${tests ? `${describeTests(tests)}; ` : ""}exit code ${exitCode ?? "none"}${durationMs === undefined ? "" : ` after ${(durationMs / 1000).toFixed(1)} s`}`;

export function describeEvidence({ how, ...run }: Evidence): string {
  if (how === "manual") return "checked by the developer";
  if (how === "reported") return "reported from elsewhere";
  return describeRun(run) + (how === "agent" ? ", run at the model's request" : "");
}

function changedInRun(evidence: Evidence): string {
  const [unmarked, marked = []] = [changedUnderCheck(evidence), evidence.markedOutputs];
  return (
    (unmarked.length ? `; ${names(unmarked)} changed while it ran` : "") +
    (marked.length ? `; it changed ${names(marked)}, which the developer marked as its output` : "")
  );
}

export const describeUsage = ({ inputTokens, outputTokens, cachedTokens, cost }: ReturnType<typeof totalUsage>) =>
  `${inputTokens} tokens in${cachedTokens ? ` (${cachedTokens} cached)` : ""}, ${outputTokens} out${cost ? `, $${cost.toFixed(4)}` : ""}`;

const names = (texts: string[]) => texts.map(code).join(", ");

const shown = (hash: Hash) => (hash === null ? "absent" : code(hash));

const list = (items: Part[]) => items.flatMap((item) => (item ? `- ${item}` : [])).join("\n");

const section = (title: string, items: string[]) => (items.length ? [`### ${title}`, list(items)] : []);
