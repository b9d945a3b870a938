import { draftFor, isByDeveloper, lastDraft } from "./drafts.ts";
import type { EventOf } from "./events.ts";
import { withTick } from "./evolve-review.ts";
import { isWrite, stepOf } from "./jobs.ts";
import type { Draft, Task } from "./state.ts";
import type { Proposal } from "./values.ts";

// How a draft is made, gets a child, and stops waiting.

export function draftMade(task: Task, event: EventOf<"draftMade">): Partial<Task> {
  const step = stepOf(task, event.job);
  if (!isWrite(step)) return {};
  const { id, path, origin, goal, makes: by = "model", others = [] } = step;
  const repaired = draftFor(task, path);
  const parent = origin.draft || repaired || by === "reuse" ? lastDraft(task, path) : undefined;
  const proposal = origin.draft && parent ? inheriting(parent.proposal, event.proposal) : event.proposal;
  const shared = { status: "waiting", by, step: id, goal } as const;
  const isReplaced = (draft: Draft) =>
    draft.status === "waiting" ? draft.step === repaired?.step : draft === parent && draft.status === "set aside";
  return {
    drafts: [
      ...withDrafts(task, isReplaced, { status: "replaced" }).drafts,
      { ...shared, id, parent: parent?.id, path, origin, proposal },
      ...others.map((other, at) => ({ ...shared, ...other, id: `${id}-${at + 1}`, owner: path })),
    ],
  };
}

/** A draft that starts from an earlier one still holds that one's hand edits and repairs. If it changes nothing, it is that one. */
function inheriting(earlier: Proposal, next: Proposal): Proposal {
  const { edited, handEdits, repairedTest = next.repairedTest } = earlier;
  if (next.after === earlier.after) return earlier;
  return { ...next, repairedTest, ...(!next.dropsEdits && { edited, handEdits }) };
}

/** The child takes its parent's place, so it waits if the parent did. */
export function draftChanged(task: Task, { id, parent, by, proposal }: EventOf<"draftChanged">): Partial<Task> {
  const earlier = task.drafts.findLast((draft) => draft.id === parent);
  if (!earlier) return {};
  const status = earlier.status === "replaced" ? "set aside" : earlier.status;
  const { drafts } = withDrafts(task, (draft) => draft === earlier, { status: "replaced" });
  // The developer has seen their own change.
  const staysRead = isByDeveloper({ by }) && task.read.get(earlier.path) === earlier.proposal.after;
  return {
    drafts: [...drafts, { ...earlier, id, parent, by, proposal, status }],
    ...(staysRead && withTick(task, { path: earlier.path, hash: proposal.after })),
  };
}

export const waitingFor = (step: string) => (draft: Draft) => draft.step === step && draft.status === "waiting";

export const withDrafts = ({ drafts }: Task, which: (draft: Draft) => boolean, fields: Partial<Draft>) => ({
  drafts: drafts.map((draft) => (which(draft) ? { ...draft, ...fields } : draft)),
});
