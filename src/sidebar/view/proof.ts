import { findingsIn, lostTestsIn, proofOf } from "../../task/proof.ts";
import type { Action } from "../protocol.ts";
import { action } from "./buttons.ts";
import type { TaskFacts } from "./facts.ts";
import { present, testNames } from "./labels.ts";

interface Shown {
  /** Plain facts, and what the reviewer should look into. */
  facts: string[];
  doubts: string[];
  links: Action[];
  actions: Action[];
}

const OFFER =
  "Experiments can show what the tests would notice. They run code that is broken on purpose, here with your network and databases.";

/** What the tests show about the last trial's drafts. It stays on the card from the rehearsal to Accept. */
export function whatTestsShow({ task, disk }: TaskFacts): Shown {
  const trial = task.trials.at(-1);
  const { status } = proofOf(task, disk) ?? {};
  const findings = trial && status && status !== "stale" ? findingsIn(trial, testNames, status !== "done") : [];
  const { left = 0 } = trial?.proof ?? {};
  const texts = (isDoubt: boolean) => findings.filter((each) => each.isDoubt === isDoubt).map(({ text }) => text);
  return {
    facts: present([
      ...texts(false),
      status === "running" && `Running experiments${left ? `, ${left} to go` : ""}. You need not wait.`,
      status === "offered" && OFFER,
    ]),
    doubts: present([trial && lostTestsIn(trial, testNames), ...texts(true)]),
    links: [action("Ask for a test", { type: "askForTest" }), action("Run experiments", { type: "runExperiments" })],
    actions: [action("Always run them in this folder", { type: "runExperiments", always: true })],
  };
}
