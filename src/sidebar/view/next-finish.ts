import { lastDraft } from "../../task/drafts.ts";
import { checksOf, hasFindings, isCurrent, shortfalls } from "../../task/progress.ts";
import { commitDiffers } from "../../task/record.ts";
import { unlikeTrial } from "../../task/rehearsal.ts";
import { committedPaths, inForce, isUnderTcaf, writtenPaths } from "../../task/state.ts";
import { whyNoTest } from "../../task/test-results.ts";
import type { Card } from "../protocol.ts";
import {
  action,
  askForChange,
  askForCommand,
  asking,
  command,
  draftAgain,
  report,
  secondOpinion,
  undoLastBatch,
  withMessage,
} from "./buttons.ts";
import { changesEveryRun, markAsOutput, whyStale } from "./checks.ts";
import { routeOf, type TaskFacts } from "./facts.ts";
import { named, present, script } from "./labels.ts";
import { commitCard, commitWarnings, passedWith, staysYours } from "./next-commit.ts";
import { projectWarnings } from "./next-write.ts";
import { whatTestsShow } from "./proof.ts";

/** From the last kept file to acceptance. */
export function checksCard(facts: TaskFacts): Card {
  const { task, disk, live, model } = facts;
  const route = routeOf(facts);
  const checks = checksOf(task, disk);
  const commands = checks.flatMap((check) => check.command ?? []);
  const run = action("Run the checks", { type: "runChecks" });
  const validate = secondOpinion(facts);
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
    const correct = path !== undefined && draftAgain(facts, path);
    return {
      title: "A check failed",
      body: fix ? "The model reads the output and the diffs, says what is wrong, and drafts a correction." : undefined,
      warnings,
      primary: fix || correct || change,
      secondary: change,
      actions: present([commands.length > 0 && { ...run, label: "Run again" }, undo, validate, accept]),
    };
  }
  const empty = checks.findIndex(({ status }) => status === "inconclusive");
  if (empty >= 0) {
    const value = checks[empty]?.command ?? "";
    const tests = checks[empty]?.evidence?.tests;
    return {
      title: tests?.isUnread ? "The tests' result is hidden" : "No test ran",
      body: `${tests?.isUnread ? whyNoTest(tests) : "The runner found no test, or skipped every one."} That is no pass.`,
      warnings,
      primary: asking(
        "Change the command",
        { type: "editCheck", index: empty, command: "" },
        "command",
        "The exact command to run",
        { value },
      ),
      actions: present([
        route === "session" && askForCommand(value, whyNoTest(tests)),
        { ...run, label: "Run again" },
        undo,
        accept,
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
        actions: present([run, undo, validate, accept]),
      };
    const stale = waiting.find((check) => check.status === "stale")?.evidence;
    return {
      title: stale ? "The checks need to run again" : "Ready for the checks",
      body: stale && `${whyStale(facts, stale)}.`,
      code: script(commands),
      warnings,
      primary: run,
      secondary: change,
      actions: present([undo, validate, accept]),
    };
  }
  if (first) {
    const index = checks.indexOf(first);
    return {
      title: first.command === undefined ? "A manual check" : "A result from CI",
      body: first.command ?? first.text,
      warnings,
      primary: report(index, true),
      secondary: report(index, false),
      actions: present([undo, validate, accept]),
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
      actions: present([unresolved && action("Drop it", { type: "addFiles", paths: [], replacing }), accept, undo]),
    };
  }
  const reviewed = task.review && isCurrent(task, disk, task.review);
  const passed = checks.length ? "The checks passed on the current files." : "There are no checks to run.";
  const mayValidate = !reviewed && (model || route === "manual");
  if (mayValidate && isUnderTcaf(task)) {
    const body = `${passed} A read-only session can now review them against the contract.`;
    return { title: "Ready to validate", body, warnings, primary: validate, secondary: change, actions: [accept] };
  }
  const doubts = reviewed && task.review?.criteria.filter(({ opinion }) => opinion === "not met").length;
  const andCommit =
    live.subjects && writtenPaths(task).length > 0 && withMessage(facts, "Accept and commit", { type: "accept" });
  // A commit that was asked for with Apply is still wanted.
  const commits = facts.habits?.commit || task.commitMessage !== undefined;
  const [primary, ...further] = present([fix, ...(commits ? [andCommit, accept] : [accept, andCommit])]);
  return {
    title: "Ready to accept",
    body: passed,
    warnings: present([
      !!doubts && `The model finds ${doubts} of the criteria not met.`,
      ...(andCommit ? commitWarnings(facts) : []),
      ...warnings,
    ]),
    primary,
    secondary: change,
    actions: present([...further, mayValidate && validate, undo]),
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
    const more = backlog?.steps.length ? "Steps of the larger request remain, below." : undefined;
    const uncommitted = commit?.uncommitted ?? [];
    return {
      title,
      body: acceptance
        ? present([staysYours(commit?.ownWork), more]).join(" ") || undefined
        : "Files are left as they are.",
      warnings: present([
        commitDiffers(task) && "The commit differs from what you accepted. The differences are listed below.",
        uncommitted.length > 0 && `A hook changed ${named(uncommitted)}, and that change is uncommitted.`,
        passedWith(commit?.checkedWith),
      ]),
      primary: fresh,
      secondary: acceptance ? followUp : action("Edit the request", { type: "editRequest" }),
      actions: [record],
    };
  }
  return commitCard(facts, [followUp, record, fresh]);
}
