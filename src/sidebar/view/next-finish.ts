import { offeredMessage } from "../../task/commit-message.ts";
import { lastDraft } from "../../task/drafts.ts";
import { checksOf, hasFindings, isCurrent, shortfalls } from "../../task/progress.ts";
import { commitDiffers } from "../../task/record.ts";
import { unlikeTrial } from "../../task/rehearsal.ts";
import { committedPaths, inForce, isUnderTcaf, writtenPaths } from "../../task/state.ts";
import { plural } from "../../text/lines.ts";
import type { Card } from "../protocol.ts";
import { action, askForChange, askForCommand, asking, command, report, undoLastBatch } from "./buttons.ts";
import { changesEveryRun, markAsOutput, whyStale } from "./checks.ts";
import { routeOf, type TaskFacts } from "./facts.ts";
import { literal, named, present, script } from "./labels.ts";
import { commitCard, commitWarnings, passedWith, staysYours } from "./next-commit.ts";
import { projectWarnings } from "./next-write.ts";
import { whatTestsShow } from "./proof.ts";

/** From the last kept file to acceptance. */
export function checksCard(facts: TaskFacts): Card {
  const { task, disk, live, model } = facts;
  const route = routeOf(facts);
  const checks = checksOf(task, disk);
  const commands = checks.flatMap((check) => check.command ?? []);
  const run = action(`Run ${plural(commands.length, "check")}`, { type: "runChecks" });
  const validate = action(route === "manual" ? "Copy the VALIDATE step" : "Validate", { type: "validate", route });
  const open = shortfalls(task, disk);
  const accept = open.length
    ? asking("Accept anyway", { type: "accept" }, "reason", `Why accept, though ${open.join(", and ")}?`)
    : action("Accept", { type: "accept" });
  const change = askForChange(facts);
  const fix = route === "session" && hasFindings(task, disk) && action("Fix", { type: "fix" });
  const undo = undoLastBatch(facts);
  const others = task.lastBatch.flatMap((path) => lastDraft(task, path)?.run?.others ?? []);
  const unlike = unlikeTrial(task);
  const warnings = present([
    others.length > 0 && `The command also changed ${named(others, 8)}.`,
    unlike.length > 0 && `The command made ${named(unlike)} differently than in the rehearsal. See the whole diff.`,
    ...whatTestsShow(facts).doubts,
    ...projectWarnings(facts),
  ]);

  const failed = checks.find((check) => check.status === "failed");
  if (failed) {
    const files = inForce(task)?.files ?? [];
    const path = files.find((each) => failed.evidence?.output?.includes(each)) ?? files[0];
    const correct = path !== undefined && action(`Correct ${literal(path)}`, { type: "authorize", route, path });
    const primary = fix || correct || change;
    return {
      title: "A check failed",
      about: "Checks",
      body: fix ? "The model reads the output and the diffs, says what is wrong, and drafts a correction." : undefined,
      warnings,
      primary,
      actions: present([
        commands.length > 0 && { ...run, label: "Run again" },
        undo,
        validate,
        accept,
        primary !== change && change,
      ]),
    };
  }
  const empty = checks.findIndex(({ status }) => status === "inconclusive");
  if (empty >= 0) {
    const value = checks[empty]?.command ?? "";
    return {
      title: "No test ran",
      about: "Checks",
      body: "The runner found no test, or skipped every one. That is no pass.",
      warnings,
      primary: asking(
        "Change the command",
        { type: "editCheck", index: empty, command: "" },
        "command",
        "The exact command to run",
        { value },
      ),
      actions: present([
        route === "session" && askForCommand(value, "No test ran."),
        { ...run, label: "Run again" },
        undo,
        accept,
        change,
      ]),
    };
  }
  const waiting = checks.filter((check) => check.status !== "passed");
  const [first] = waiting;
  if (waiting.some((check) => check.command !== undefined) && inForce(task)?.checkMode !== "CI") {
    const index = checks.findIndex(({ evidence }) => evidence && changesEveryRun(task, evidence));
    const repeating = checks[index]?.evidence;
    if (repeating)
      return {
        title: "A check changes a tracked file",
        body: `${whyStale(facts, repeating)}, so its pass is stale. A mark is remembered for this folder.`,
        warnings,
        primary: markAsOutput(repeating, index),
        actions: present([run, undo, validate, accept, change]),
      };
    const stale = waiting.find((check) => check.status === "stale")?.evidence;
    return {
      title: stale ? "The checks need to run again" : "Ready for the checks",
      body: stale && `${whyStale(facts, stale)}.`,
      code: script(commands),
      warnings,
      primary: run,
      actions: present([undo, validate, accept, change]),
    };
  }
  if (first) {
    const index = checks.indexOf(first);
    return {
      title: first.command === undefined ? "A manual check" : "A result from CI",
      body: first.command ?? first.text,
      warnings,
      primary: report(index, true),
      actions: present([report(index, false), undo, validate, accept]),
    };
  }
  const [unresolved] = inForce(task)?.unresolved ?? [];
  if (open.length) {
    const replacing = unresolved?.text;
    return {
      title: "A part of the contract is not done",
      body: `The outcome is PARTIAL, because ${open.join(", and ")}.`,
      warnings,
      primary: unresolved ? action("Pick its files", { type: "pickFiles", replacing }) : change,
      actions: present([
        unresolved && action("Drop it", { type: "addFiles", paths: [], replacing }),
        unresolved && change,
        accept,
        undo,
      ]),
    };
  }
  const reviewed = task.review && isCurrent(task, disk, task.review);
  const diff = writtenPaths(task).length > 0 && command("Whole diff", "showTaskDiff");
  const passed = checks.length ? "The checks passed on the current files." : "There are no checks to run.";
  const mayValidate = !reviewed && (model || route === "manual");
  if (mayValidate && isUnderTcaf(task)) {
    const body = `${passed} A read-only session can now review them against the contract.`;
    return { title: "Ready to validate", body, warnings, primary: validate, actions: present([accept, diff, change]) };
  }
  const doubts = reviewed && task.review?.criteria.filter(({ opinion }) => opinion === "not met").length;
  const value = offeredMessage(task, live.subjects);
  const andCommit =
    live.subjects && diff && asking("Accept and commit", { type: "accept" }, "message", "Commit message", { value });
  const [primary, ...further] = present([fix, ...(facts.habits?.commit ? [andCommit, accept] : [accept, andCommit])]);
  return {
    title: "Ready to accept",
    about: reviewed ? "The model's review" : undefined,
    body: passed,
    warnings: present([
      !!doubts && `The model finds ${doubts} of the criteria not met.`,
      ...(andCommit ? commitWarnings(facts) : []),
      ...warnings,
    ]),
    primary,
    actions: present([...further, mayValidate && validate, diff, undo, change]),
  };
}

export function finishedCard(facts: TaskFacts): Card {
  const { task, live } = facts;
  const { acceptance, commit, backlog } = task;
  const paths = committedPaths(task);
  const byHand = live.byHand ?? [];
  const record = command("Copy record", "copyRecord");
  const fresh = command("New task", "new");
  const next = {
    type: "new",
    request: "",
    folder: task.root,
    followUp: true,
    route: routeOf(facts),
    builtIn: !isUnderTcaf(task) || undefined,
  } as const;
  const followUp = asking("Follow up", next, "request", "What next? The model is told what this task did.");
  if (!acceptance || commit || !(paths.length || byHand.length)) {
    const title = commit ? `Committed as ${commit.sha.slice(0, 8)}` : acceptance ? "Accepted" : "Abandoned";
    const more = backlog?.steps.length ? "Steps of the larger request remain, above." : undefined;
    const uncommitted = commit?.uncommitted ?? [];
    return {
      title,
      body: acceptance
        ? present([staysYours(commit?.ownWork), more]).join(" ") || undefined
        : "Files are left as they are.",
      warnings: present([
        commitDiffers(task) && "The commit differs from what you accepted. The differences are listed above.",
        uncommitted.length > 0 && `A hook changed ${named(uncommitted)}, and that change is uncommitted.`,
        passedWith(commit?.checkedWith),
      ]),
      primary: fresh,
      actions: [acceptance ? followUp : action("Edit the request", { type: "editRequest" }), record],
    };
  }
  return commitCard(facts, [followUp, record, fresh]);
}
