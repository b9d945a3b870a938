import { recordFoundCommit, unwrittenWork } from "./finishing.ts";
import type { OpenTask } from "./open-task.ts";
import { outsideChanges } from "./side-effects.ts";

/** Asks git about the whole project, outside the queue. One look runs at a time, and all who ask meanwhile share the next. */
export function lookAround(open: OpenTask): Promise<void> {
  const { live } = open;
  live.nextLook ??= Promise.resolve(live.look).then(() => {
    live.nextLook = undefined;
    live.look = look(open).catch(open.log);
    return live.look;
  });
  return live.nextLook;
}

async function look(open: OpenTask): Promise<void> {
  const [outside, byHand] = await Promise.all([outsideChanges(open), unwrittenWork(open), open.readProject()]);
  Object.assign(open.live, { outside, byHand });
  open.loop.publish();
  await recordFoundCommit(open);
}
