import { randomUUID } from "node:crypto";
import * as decide from "../task/decide.ts";
import { refuse } from "../task/refusal.ts";
import { changedContent, originOf, setAside, underReview } from "../task/state.ts";
import { overlaid } from "../text/overlay.ts";
import { linkIn } from "../workspace/files/links.ts";
import type { OpenTask } from "./open-task.ts";
import { readOrigin } from "./origins.ts";
import { propose } from "./proposing.ts";

/** Proposes again, with no model, a change that was set aside or is gone. It is laid over what the file holds now. */
export async function reuse(open: OpenTask, chosen: string): Promise<void> {
  const { task } = open;
  const path = decide.writablePath(task, chosen);
  const { origin: base, proposal } = open.disk.gone.includes(path)
    ? { origin: originOf(task, path), proposal: { edited: false, after: changedContent(task, path) ?? null } }
    : (setAside(task, path) ?? {});
  if (!base || !proposal) refuse(`No earlier change to ${path} is waiting.`);
  const { origin, text } = await readOrigin(open, path);
  if (linkIn(origin.before) !== undefined && proposal.after !== null) refuse(`${path} has become a link.`);
  const [before, after] = await Promise.all(
    [base.before, proposal.after].map((hash) => open.text(hash, base.encoding)),
  );
  const merged = proposal.after === null ? null : await overlaid(before ?? "", after ?? "", text);
  if (merged === undefined)
    refuse(
      `That change and ${path} now differ in the same lines. Open it and copy what you need, or write the file again.`,
    );
  const step = randomUUID();
  const again = await propose(open, { step, path, origin }, text, merged);
  if (again.after === origin.before) refuse(`${path} holds that change already.`);
  const reviewed = underReview(task);
  if (reviewed !== undefined) await open.store(reviewed);
  await open.record([
    ...decide.authorize(task, open.disk, path, origin, { step, route: task.steps.at(-1)?.route ?? "session" }),
    { type: "proposed", proposal: { ...proposal, ...again } },
    { type: "stepEnded", step, end: "answered" },
  ]);
}
