import { join } from "node:path";
import type { Turn } from "../../agent/agent.ts";
import { isOnlyQuestion } from "../../replies/question.ts";
import { isOutdatedDraft } from "../../task/proposals.ts";
import { type Step, type Task, taskPaths } from "../../task/state.ts";
import { projectRules } from "../../workspace/reading/rules.ts";
import { readTools } from "../../workspace/reading/tools.ts";
import { changesListener } from "../answers/changes-listener.ts";
import { contractListener } from "../answers/contract-listener.ts";
import type { Listener } from "../answers/listener.ts";
import { writeListener } from "../answers/write-listener.ts";
import type { ReadOnlyTask } from "../open/disk.ts";
import type { RunSettings } from "../ports.ts";
import { attachmentsFor, briefing } from "../prompts/briefing.ts";
import { type Briefing, furtherTurn, systemPrompt } from "../prompts/prompt.ts";
import type { Way } from "./way.ts";

export interface Session {
  step: Step;
  settings: RunSettings;
  /** The envelope and its marker. */
  message: string;
  /** The text of a WRITE's file. */
  before: string;
  signal: AbortSignal;
  onIgnored(path: string): void;
}

/** One try at a step: what the model is told, the tools that the step allows, and the listener for its answer. */
export async function prepareTurn(onDisk: ReadOnlyTask, session: Session, way: Way) {
  const open = withDrafts(onDisk);
  const { step, message, before, signal } = session;
  const { instructions, ...settings } = session.settings;
  const { window, withoutTools, resume, contextTokens } = way;
  const rules = await projectRules(open.target, window / 6, step.path ? [step.path] : pathsOf(open.task));
  // The rest of the window is for the reply, for what the tools read, and for our own words and schemas.
  const fixed = [message, instructions, ...rules.map(({ text }) => text)].join().length + (withoutTools ? 1000 : 3000);
  const room = Math.max(1000, window * 0.75 - fixed);
  const brief = await briefing(open, step, { room, withoutTools, resume, policy: settings.policy, signal }, before);
  const listener = listenerFor(open, brief, before);
  const turn: Turn = {
    ...settings,
    sessionId: step.session,
    resume,
    keep: step.kind === "INSPECT",
    ...systemPrompt({ ...brief, instructions, rules, resume }),
    images: await picturesFor(open, step, way),
    prompt: resume ? furtherTurn(step.message) : message,
    tools: [...readTools(open.target, Math.max(3000, window / 4), session.onIgnored), ...(listener?.tools ?? [])],
    withoutTools,
    contextTokens,
    // A small model can repeat itself for as long as its window lasts, which on a processor is hours.
    ...(withoutTools && { replySchema: listener?.replySchema, replyTokens: 4096 }),
    readOnly: step.kind !== "WRITE",
  };
  return { turn, listener, shown: brief.shown.map(({ path }) => path), rules: rules.map(({ path }) => path) };
}

const pathsOf = (task: Task) => [...taskPaths(task), ...task.attachments.flatMap(({ path }) => path ?? [])];

async function picturesFor({ task, contents }: ReadOnlyTask, step: Step, { pictures, resume }: Way) {
  // A resumed session has seen those of its earlier turns.
  const all = attachmentsFor(task, step)
    .filter(({ turn }) => !resume || task.steps.slice(turn, -1).every(({ end }) => end !== "answered"))
    .flatMap(({ picture }) => picture ?? []);
  if (pictures === false) {
    if (!task.attachments.some(({ picture, turn }) => picture && turn === task.steps.length - 1)) return [];
    throw new Error("This model takes no pictures. Choose one that does, or try again to go on without them.");
  }
  const encoded = async (hash: string) => Buffer.from((await contents.bytes(hash)) ?? []).toString("base64");
  return Promise.all(all.map(async ({ mediaType, data }) => ({ mediaType, data: await encoded(data) })));
}

/** The project as the model sees it: with the drafts in place. */
function withDrafts({ task, disk, target, contents }: ReadOnlyTask): ReadOnlyTask {
  const drafts = task.proposals
    .filter((waiting) => !waiting.proposal.command && !isOutdatedDraft(disk, waiting))
    .map(({ path, proposal: { after } }) => [path, after === null ? null : join(contents.folder, after)] as const);
  return { task, disk, contents, target: { ...target, drafts: new Map(drafts) } };
}

/** The report of one of TCAF's other operations is plain text. */
function listenerFor(open: ReadOnlyTask, brief: Briefing, before: string): Listener | undefined {
  const { authorization, operation, request } = open.task;
  if (brief.step.kind === "WRITE") return authorization && writeListener(open, authorization, before, brief);
  if (brief.step.kind !== "INSPECT") return changesListener(brief);
  const isAnswering = brief.withoutTools && isOnlyQuestion(brief.step.message ?? request);
  return operation === "task" && !isAnswering ? contractListener(open.target, brief.revision) : undefined;
}
