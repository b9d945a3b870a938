import { partsOfDrafts } from "../../project/mixes.ts";
import { reopen } from "../../task/decide.ts";
import { testFileOf } from "../../task/proof.ts";
import { firstChars } from "../../text/cutting.ts";
import { fence } from "../../text/quoting.ts";
import { sendable } from "../../workspace/reading/door.ts";
import type { Started } from "../jobs/run-job.ts";
import type { OpenTask } from "../open/open-task.ts";
import type { Ports } from "../ports.ts";
import { inspect } from "../steps/start.ts";

const MOST_HUNKS = 20;

/** The contract's test file is drafted again. If it has none, the model is asked for an amendment that adds one. */
export async function askForTest(open: OpenTask, ports: Ports): Promise<Started | undefined> {
  const { task, target, contents } = open;
  const { unnoticed = [] } = task.trials.at(-1)?.proof ?? {};
  const hunks: string[] = [];
  for (const { line, draft } of await partsOfDrafts(open)) {
    const { path, origin, proposal } = draft;
    if (hunks.length === MOST_HUNKS || !unnoticed.some((each) => each.path === path && each.line === line)) continue;
    const lines = (await sendable(target, await contents.text(proposal.after, origin.encoding))).split("\n");
    hunks.push(`${path}, from line ${line}:\n${fence(firstChars(lines.slice(line - 1, line + 5).join("\n"), 600))}`);
  }
  const text = `The checks pass without each of these changes. Add a test that fails without each one.\n${hunks.join("\n")}`;
  const path = testFileOf(task);
  if (path === undefined)
    return inspect(open, ports, "session", {
      message: `${text}\nAdd the test's file to the contract, and leave its other files as they are.`,
    });
  await open.record([{ type: "feedbackAdded", path, feedback: { text, isRequest: true } }, ...reopen(task, path)]);
  return undefined;
}
