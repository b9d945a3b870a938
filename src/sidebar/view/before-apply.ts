import { shownRevision, unheardNotes } from "../../task/state.ts";
import { plural } from "../../text/lines.ts";
import type { Card } from "../protocol.ts";
import { action } from "./buttons.ts";
import { routeOf, type TaskFacts } from "./facts.ts";
import { literal, named, present } from "./labels.ts";

/** Adds to a card with Apply what the drafts leave undone: uses of what they take away, and a note that came too late. */
export function withLooseEnds(facts: TaskFacts, card: Card): Card {
  const { task, live } = facts;
  const { files = [], unfinished = [] } = live.leftBehind?.drafts === task.drafts ? live.leftBehind : {};
  const [listed = [], outside = []] = [true, false].map((is) =>
    files.filter(({ path }) => shownRevision(task)?.files.includes(path) === is),
  );
  const paths = outside.slice(0, 100).map(({ path }) => path);
  const change = [...new Set(outside.map((each) => each.change))].join("\n");
  const notes = unheardNotes(task).join("\n");
  const route = routeOf(facts);
  return {
    ...card,
    warnings: present([
      ...[...Map.groupBy(files, ({ what }) => what)].map(
        ([what, uses]) =>
          `${literal(what)} would be gone, and is still used in ${named(
            uses.map(({ path, line }) => `${path}:${line}`),
            5,
          )}.`,
      ),
      unfinished.length > 0 &&
        `The search for files that still use ${named(unfinished, 5)} did not finish, so some may not be named here.`,
      notes && "Your note came after the last session had started, so no draft follows it.",
      ...(card.warnings ?? []),
    ]),
    actions: present([
      paths.length > 0 &&
        action(`Add ${paths.length > 1 ? plural(paths.length, "file") : named(paths)} to the contract`, {
          type: "addFiles",
          paths,
          change,
        }),
      ...listed
        .slice(0, 3)
        .map(({ path, change }) =>
          action(`Correct ${literal(path)}`, { type: "authorize", route, path, feedback: change }),
        ),
      notes && action("Send the note", { type: "reply", text: notes, route }),
      ...card.actions,
    ]),
  };
}
