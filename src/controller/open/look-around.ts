import pLimit, { type LimitFunction } from "p-limit";
import { isFinished } from "../../task/state.ts";
import { recentSubjects } from "../../workspace/git/standing.ts";
import { commitOutlook, recordFoundCommit, unwrittenWork } from "../jobs/commit.ts";
import type { Ports } from "../ports.ts";
import { placeFor } from "../rehearsal/places.ts";
import { leftBehind } from "../review/left-behind.ts";
import type { OpenTask } from "./open-task.ts";
import { outsideChanges } from "./side-effects.ts";

const looks = new WeakMap<OpenTask, { inTurn: LimitFunction; next?: Promise<void> }>();

/** Asks git about the whole project, outside the queue. One look runs at a time, and all who ask meanwhile share the next. */
export function lookAround(open: OpenTask, ports: Ports): Promise<void> {
  const own = looks.get(open) ?? { inTurn: pLimit(1) };
  looks.set(open, own);
  own.next ??= own.inTurn(() => {
    own.next = undefined;
    return look(open, ports).catch(ports.log);
  });
  return own.next;
}

async function look(open: OpenTask, ports: Ports): Promise<void> {
  const { log } = ports;
  const { drafts } = open.task;
  const [outside, byHand, uses] = await Promise.all([
    outsideChanges(open, log),
    unwrittenWork(open.task),
    leftBehind(open).catch(log),
    open.readProject(),
    // The sidebar says where a rehearsal would run. With rehearsals off, this is refused.
    !isFinished(open.task) && placeFor(open, ports, false).catch(() => {}),
  ]);
  const subjects = open.live.subjects ?? (await recentSubjects(open.task.root));
  const outlook = await commitOutlook(open).catch(log);
  Object.assign(open.live, outlook, { outside, byHand, subjects, leftBehind: uses && { drafts, ...uses } });
  open.publish();
  await recordFoundCommit(open);
}
