import { checksOf, isCurrent, shortfalls } from "../../task/progress.ts";
import { commitMessage } from "../../task/record.ts";
import { fileState, inForce, writtenPaths } from "../../task/state.ts";
import type { Card } from "../protocol.ts";
import { report } from "./checks.ts";
import { unsavedWarning } from "./next-write.ts";
import {
  action,
  asking,
  command,
  count,
  literal,
  named,
  present,
  replyBox,
  routeOf,
  type Scene,
  script,
} from "./scene.ts";

/** From the last kept file to acceptance. */
export function checksCard(scene: Scene): Card {
  const { task, disk, live, model } = scene;
  const route = routeOf(scene);
  const checks = checksOf(task, disk);
  const commands = checks.flatMap((check) => check.command ?? []);
  const run = action(`Run ${count(commands.length, "check")}`, { type: "runChecks" });
  const validate = action(route === "manual" ? "Copy the VALIDATE step" : "Validate", { type: "validate", route });
  const open = shortfalls(task, disk);
  const accept = open.length
    ? asking(
        "Accept anyway",
        { type: "accept" },
        { field: "reason", label: `Why accept, though ${open.join(", and ")}?` },
      )
    : action("Accept", { type: "accept" });
  const change = replyBox(scene, "Ask for a change", "What should change in the task?");
  const outside = live.outside.length > 0 && `${count(live.outside.length, "file")} changed outside the contract.`;
  const warnings = present([outside, unsavedWarning(scene)]);

  const failed = checks.find((check) => check.status === "failed");
  if (failed) {
    const files = inForce(task)?.files ?? [];
    const path = files.find((each) => failed.evidence?.output?.includes(each)) ?? files[0];
    return {
      title: "A check failed",
      about: "Checks",
      body: path && "A correction is given the failure's output, and stays inside the contract.",
      warnings,
      primary: path === undefined ? change : action(`Correct ${literal(path)}`, { type: "authorize", route, path }),
      actions: present([commands.length > 0 && { ...run, label: "Run again" }, validate, accept, path && change]),
    };
  }
  const waiting = checks.filter((check) => check.status !== "passed");
  const [first] = waiting;
  if (waiting.some((check) => check.command !== undefined) && inForce(task)?.checkMode !== "CI") {
    const title = waiting.some((check) => check.status === "stale") ? "The evidence is stale" : "Ready for the checks";
    return { title, code: script(commands), warnings, primary: run, actions: [validate, accept, change] };
  }
  if (first) {
    const index = checks.indexOf(first);
    return {
      title: first.command === undefined ? "A manual check" : "A result from CI",
      body: first.command ?? first.text,
      warnings,
      primary: { ...report(index, true), icon: undefined },
      actions: [{ ...report(index, false), icon: undefined }, validate, accept],
    };
  }
  const reviewed = task.review && isCurrent(task, disk, task.review.hashes);
  const diff = writtenPaths(task).length > 0 && command("Whole diff", "showTaskDiff");
  const passed = checks.length ? "The checks passed on the current files." : "There are no checks to run.";
  if (!reviewed && (model || route === "manual")) {
    const body = `${passed} A read-only session can now review them against the contract.`;
    return { title: "Ready to validate", body, warnings, primary: validate, actions: present([accept, diff, change]) };
  }
  const doubts = reviewed && task.review?.criteria.filter(({ opinion }) => opinion === "not met").length;
  return {
    title: "Ready to accept",
    about: reviewed ? "The model's review" : undefined,
    body: passed,
    warnings: present([!!doubts && `The model finds ${doubts} of the criteria not met.`, ...warnings]),
    primary: accept,
    actions: present([diff, change]),
  };
}

export function finishedCard({ task, disk }: Scene): Card {
  const { acceptance, commit, backlog } = task;
  const paths = writtenPaths(task);
  const record = command("Copy record", "copyRecord");
  const fresh = command("New task", "new");
  if (!acceptance || commit || !paths.length) {
    const title = commit ? `Committed as ${commit.slice(0, 8)}` : acceptance ? "Accepted" : "Abandoned";
    const more = backlog?.steps.length ? "Steps of the larger request remain, above." : undefined;
    return { title, body: acceptance ? more : "Files are left as they are.", primary: fresh, actions: [record] };
  }
  return {
    title: "Accepted",
    body: `A commit takes only ${named(paths)}.`,
    warnings: paths.flatMap((path) =>
      present([
        fileState(task, path).uncommitted &&
          `${path} held uncommitted work before this task. It would be committed too.`,
        acceptance.hashes[path] !== disk.get(path) && `${path} has changed since you accepted it.`,
      ]),
    ),
    primary: asking(
      "Commit",
      { type: "commit" },
      { field: "message", label: "Commit message", value: commitMessage(task) },
    ),
    actions: [record, fresh],
  };
}
