import * as z from "zod";
import { draftOfStep, isCollecting, ownDrafts, waitingDrafts } from "../../task/drafts.ts";
import type { JobKind } from "../../task/job-kinds.ts";
import { jobEnded, openJob, openWrite, openWrites } from "../../task/jobs.ts";
import { isRepairDue, openTrial } from "../../task/rehearsal.ts";
import type { Task } from "../../task/state.ts";
import type { JobEnd } from "../../task/values.ts";

// Format 4 ran one thing at a time, so its events name no job, and many name no file. The task so far says which is meant.

const fields = z.record(z.string(), z.unknown());
export const oldEvent = z.looseObject({
  type: z.string(),
  step: z.string().optional(),
  path: z.string().optional(),
  evidence: fields.optional(),
  review: fields.optional(),
  drift: fields.optional(),
});
type OldEvent = z.infer<typeof oldEvent>;

const RENAMED: Record<string, string> = { drafted: "contractRevised", told: "noteAdded", noted: "feedbackAdded" };
const ABOUT_STEP = ["sent", "surveyed", "spent", "toolsFailed", "called", "tried"];
const DURING_COMMIT = [...ABOUT_STEP, "told", "watched", "committed", "commitEnded"];

/** Format 1 took no survey for a result. Under this name it counts as stale, unless its task was accepted. */
const NO_SURVEY = "none";

/** An event of format 4 as events of format 5. `task` is the state before it, and `next` follows it in its line. */
export function fromFormat4(task: Task, event: OldEvent, next?: OldEvent): unknown[] {
  // Any other event ended a commit.
  return [
    ...(DURING_COMMIT.includes(event.type) ? [] : end(task, "commit", "stopped")),
    ...converted(task, event, next),
  ];
}

function converted(task: Task, event: OldEvent, next?: OldEvent): unknown[] {
  const { type, step, ...rest } = event;
  const start = (kind: JobKind, about?: unknown) => ({ type: "jobStarted", job: `${kind}-${task.epoch}`, kind, about });
  const of = (kind: JobKind) => ({ job: openJob(task, kind)?.id });
  switch (type) {
    case "stepStarted":
      return stepStarted(task, event, next?.type === "authorized" ? next : undefined);
    case "authorized":
      return [];
    case "stepEnded": {
      const { end, fault, ...told } = rest;
      const ended = { type: "jobEnded", job: step, end: end === "answered" ? "done" : end, fault };
      return Object.keys(told).length ? [{ type: "answered", job: step, ...told }, ended] : [ended];
    }
    case "proposed": {
      const [open] = openWrites(task).filter(({ id }) => !draftOfStep(task, id));
      if (open && step === undefined) return [{ type: "draftMade", job: open.id, ...rest }];
      const parent = draftOfStep(task, step ?? waitingDrafts(task)[0]?.step ?? "")?.id;
      return parent ? [{ type: "draftChanged", id: `edit-${task.drafts.length}`, parent, by: "hand", ...rest }] : [];
    }
    case "closed": {
      const steps = step ? [step] : isCollecting(task) ? [] : ownDrafts(task).map((draft) => draft.step);
      const status = event.why === "rejected" ? "rejected" : "set aside";
      return steps.map((each) => ({ type: "draftsClosed", step: each, status }));
    }
    case "applying":
      return [{ paths: waitingDrafts(task).map(({ path }) => path), ...event }];
    case "landed": {
      const path = event.path ?? (openWrites(task)[0] ?? waitingDrafts(task)[0])?.path;
      return path === undefined ? [] : [{ ...event, path, job: openWrite(task, path)?.id }];
    }
    case "commandStarted":
      return [start("command", step), { ...event, job: start("command").job }];
    case "commandEnded": {
      const ran = { type: "commandRan", ...of("command"), step: openJob(task, "command")?.about, ...rest };
      return event.run ? [ran, ...end(task, "command", "done")] : end(task, "command", "stopped");
    }
    case "checkStarted":
      return [...end(task, "check", "stopped"), start("check", event.check)];
    case "checkEnded": {
      const checked = { type: "checked", ...of("check"), evidence: { survey: NO_SURVEY, ...event.evidence } };
      return event.evidence ? [checked, ...end(task, "check", "done")] : end(task, "check", "stopped");
    }
    case "trialStarted":
      return [{ ...start("trial"), goal: "rehearse" }];
    case "trialEnded": {
      const result = { type: event.runs ? "triedOnProject" : "rehearsed", ...of("trial"), made: {}, ...rest };
      if (event.trial || event.runs) return [result, ...end(task, "trial", "done")];
      const fault = event.why && { kind: "rehearsal", message: event.why };
      return end(task, "trial", fault ? "failed" : "stopped").map((ended) => ({ ...ended, fault }));
    }
    case "reviewed":
      return [{ type, review: { survey: NO_SURVEY, ...event.review } }];
    case "accepted": {
      const hasNone = [...task.evidence, task.review].some((result) => result?.survey === NO_SURVEY);
      return [{ gone: [], ...event, drift: { ...event.drift, ...(hasNone && { [NO_SURVEY]: [] }) } }];
    }
    case "abandoned":
      return [{ type, leftAs: event.leftAs && { gone: [], drift: {}, ...event.leftAs } }];
    case "committing":
      return [start("commit"), event];
    case "commitEnded":
      return [...(event.asks ? [{ type: "commitAsked", ...rest }] : []), ...end(task, "commit", "done")];
    case "committed":
      return [event, ...end(task, "commit", "done")];
    default:
      return [ABOUT_STEP.includes(type) ? { type, job: step, ...rest } : { ...event, type: RENAMED[type] ?? type }];
  }
}

/** The permission to write was an event of its own, right after its step's start. */
function stepStarted(
  task: Task,
  { step: job, route, hashes, survey = NO_SURVEY, ...told }: OldEvent,
  grant?: OldEvent,
) {
  const forAll = openTrial(task) ? "rehearse" : "draftAll";
  const goal = grant && (grant.pace === "file" ? "fileByFile" : forAll);
  const { path, origin, others } = grant ?? told;
  const makes = grant && isRepairDue(task) ? "repair" : undefined;
  return [
    { type: "jobStarted", job, kind: route, goal },
    { ...told, job, basis: hashes && { hashes, survey }, path, origin, others, makes },
  ];
}

function end(task: Task, kind: JobKind, how: JobEnd) {
  const job = openJob(task, kind);
  return job ? [jobEnded(job.id, how)] : [];
}
