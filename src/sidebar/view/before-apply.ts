import { hasDiff, waitingDrafts } from "../../task/drafts.ts";
import { isReviewCurrent, openTrial } from "../../task/rehearsal.ts";
import { shownRevision, unheardNotes } from "../../task/state.ts";
import { findings, unanswered } from "../../task/threads.ts";
import { plural } from "../../text/lines.ts";
import type { Action, Card } from "../protocol.ts";
import { action, secondOpinion, withMessage } from "./buttons.ts";
import { routeOf, type TaskFacts } from "./facts.ts";
import { literal, named, present } from "./labels.ts";
import { mayCommit, whyNoCommit } from "./next-commit.ts";
import { rehearsalOffer } from "./next-rehearse.ts";

/** Adds the review to a card with Apply. Each of these takes the primary button from the one inside it. */
export const beforeApply = (facts: TaskFacts, card: Card) =>
  withComments(facts, withLooseEnds(facts, withSecondOpinion(facts, withCommit(facts, card))));

/** The card's own primary button goes to the top of the menu. */
const leadWith = (primary: Action, card: Card, terms?: string): Card => ({
  ...card,
  terms,
  primary,
  actions: present([card.primary, ...card.actions]),
});

/** For a primary button that runs nothing: whose the commands above it are. */
const whoseCommands = ({ code, primary, terms }: Card) =>
  primary?.send.type.startsWith("apply") ? code && "Applying the drafts runs these commands." : terms;

function withCommit(facts: TaskFacts, card: Card): Card {
  const isApply = card.primary?.send.type === "apply" || card.primary?.send.type === "applyAll";
  const wouldLead = isApply && facts.habits?.applyAndCommit !== false;
  if (!mayCommit(facts))
    return wouldLead ? { ...card, body: present([card.body, whyNoCommit(facts)]).join("\n") } : card;
  const commit = withMessage(facts, "Apply and commit", { type: "applyAndCommit" });
  if (!wouldLead) return { ...card, actions: [commit, ...card.actions] };
  return leadWith(commit, card, "The commit is made only if the checks pass.");
}

function withSecondOpinion(facts: TaskFacts, card: Card): Card {
  const { task, disk } = facts;
  const isCurrent = isReviewCurrent(task, disk);
  const doubts = isCurrent && task.review?.criteria.filter(({ opinion }) => opinion === "not met").length;
  const { length } = findings(task);
  const address = length > 0 && action("Address the findings", { type: "sendComments", findings: true });
  return {
    ...card,
    warnings: present([
      ...(card.warnings ?? []),
      !!doubts && `The second opinion finds ${doubts} of the criteria not met.`,
      length > 0 && `The second opinion has ${plural(length, "finding")}.`,
    ]),
    secondary: address || card.secondary,
    actions: present([
      ...card.actions,
      address,
      !isCurrent && waitingDrafts(task).some(hasDiff) && secondOpinion(facts),
    ]),
  };
}

/** What the drafts leave undone: uses of what they take away, and a request that came too late. */
function withLooseEnds(facts: TaskFacts, card: Card): Card {
  const { task, live } = facts;
  const { files = [], unfinished = [] } = live.leftBehind?.drafts === task.drafts ? live.leftBehind : {};
  const [listed = [], outside = []] = [true, false].map((is) =>
    files.filter(({ path }) => shownRevision(task)?.files.includes(path) === is),
  );
  const notes = unheardNotes(task).join("\n");
  const route = routeOf(facts);
  const warned = {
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
      notes && "You asked for a change after the last session had started, so no draft has it yet.",
      ...(card.warnings ?? []),
    ]),
    secondary: notes ? action("Send your request", { type: "reply", text: notes, route }) : card.secondary,
    actions: [
      ...listed
        .slice(0, 3)
        .map(({ path, change }) =>
          action(`Update ${literal(path)}`, { type: "authorize", route, path, feedback: change }),
        ),
      ...card.actions,
    ],
  };
  if (!outside.length) return warned;
  const paths = outside.slice(0, 100).map(({ path }) => path);
  const change = [...new Set(outside.map((each) => each.change))].join("\n");
  const label = `Add ${paths.length > 1 ? plural(paths.length, "file") : named(paths)} to the contract`;
  return leadWith(action(label, { type: "addFiles", paths, change }), warned, whoseCommands(card));
}

function withComments(facts: TaskFacts, card: Card): Card {
  const { length } = unanswered(facts.task);
  if (!length) return card;
  const comments = plural(length, "comment");
  const [have, them] = length > 1 ? ["have", "them"] : ["has", "it"];
  const warnings = [...(card.warnings ?? []), `${comments} ${have} no answer yet. Applying now would drop ${them}.`];
  // Drafts that were rehearsed are rehearsed again.
  const offer = openTrial(facts.task) && rehearsalOffer(facts);
  const send = action(`Send ${comments}`, { type: "sendComments" });
  return leadWith(send, { ...card, warnings, code: offer?.code ?? card.code }, offer?.body ?? whoseCommands(card));
}
