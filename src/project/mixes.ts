import { baseOf, ownDrafts, waitingDrafts } from "../task/drafts.ts";
import type { Draft } from "../task/state.ts";
import { withHunks } from "../text/hunks.ts";
import { type Part, partsOf, roleOfFile } from "../text/roles.ts";
import { writeText } from "../workspace/files/encoding.ts";
import type { ReadOnlyTask } from "./disk.ts";

// A mix is some of the drafts' hunks, as drafts that can be put on a stage. None of it is ever applied.

/** A part with no `hunks` stands for a whole move, deletion or binary file. */
export type DraftPart = Part & { draft: Draft };

const textsOf = ({ contents }: ReadOnlyTask, { origin, proposal }: Draft) =>
  Promise.all([contents.text(baseOf(origin), origin.encoding), contents.text(proposal.after, origin.encoding)]);

/** Generated files have no parts: their commands make them again from each mix. */
export async function partsOfDrafts(project: ReadOnlyTask): Promise<DraftPart[]> {
  const parts: DraftPart[] = [];
  for (const draft of ownDrafts(project.task).filter(({ proposal }) => !proposal.command)) {
    const { path, origin, proposal } = draft;
    const isText = !origin.opaque && proposal.after !== null;
    const found = isText ? partsOf(path, ...(await textsOf(project, draft))) : [];
    const whole = origin.from || !found.length ? [{ role: roleOfFile(path), line: 1, hunks: [] }] : [];
    parts.push(...[...whole, ...found].map((part) => ({ ...part, draft })));
  }
  return parts;
}

/** The drafts with only the parts that are `kept`. */
export async function mixOf(project: ReadOnlyTask, all: DraftPart[], kept: DraftPart[]): Promise<Draft[]> {
  const mix: Draft[] = [];
  for (const draft of waitingDrafts(project.task)) {
    const isOwn = (part: DraftPart) => part.draft.step === draft.step;
    const [own, chosen] = [all.filter(isOwn), kept.filter(isOwn)];
    if (chosen.length === own.length || (chosen.length && draft.owner)) mix.push(draft);
    else if (chosen.length) {
      const hunks = new Set(chosen.flatMap((part) => part.hunks));
      const text = withHunks(...(await textsOf(project, draft)), (_, at) => hunks.has(at));
      mix.push(
        await holding(project, draft, await writeText(project.target, { text, encoding: draft.origin.encoding })),
      );
    }
  }
  return mix;
}

/** No language that `canBeBroken` allows can read this. */
const UNLOADABLE = "<?php )(]][ }{ this file cannot be loaded\n";

/** A page, a style sheet or a data file with such a text could be loaded and then ignored. */
export const canBeBroken = (path: string) =>
  /\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|scala|rb|php|cs|swift|[ch](?:pp)?|cc|exs?|lua|dart)$/.test(path);

/** All drafts, with one file made unloadable. */
export const mixWithBroken = (project: ReadOnlyTask, path: string) =>
  Promise.all(
    waitingDrafts(project.task).map((draft) => (draft.path === path ? holding(project, draft, UNLOADABLE) : draft)),
  );

async function holding({ contents }: ReadOnlyTask, draft: Draft, content: Uint8Array | string): Promise<Draft> {
  return { ...draft, proposal: { ...draft.proposal, after: await contents.put(content) } };
}
