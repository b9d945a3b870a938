import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { hasPassed } from "../../src/task/rehearsal.ts";
import { startController } from "../../test/support/headless.js";
import { makeProject } from "../../test/support/target.js";
import { besideTheFix, changedBetween, contents } from "./contents.js";
import { allAtOnce, fileByFile } from "./paces.js";

/**
 * The task from its request. Where that gives no usable contract, the task again from its reference contract.
 * With `from`, only that one of the two. With `rehearsal`, "on" or "off", all files are drafted before any is applied.
 */
export async function* evaluate(task, { from, ...options }) {
  const own = from === "reference" ? undefined : await attempt(task, "request", options);
  if (own) yield own;
  if (from !== "request" && !own?.usable) yield await attempt(task, "reference", options);
}

/** It says no more about the change than the request and its criterion do. */
const referenceContract = ({ request, criterion, needs }) =>
  `Goal: ${request}\nModify: ${needs.map((path) => `\`${path}\``).join(", ")}\nAcceptance criteria:\n- ${criterion}\n`;

async function attempt(task, from, { agent, scratch, settings, validate, rehearsal }) {
  // One path for all tasks, so that their prompts start alike and a server can cache them.
  const [root, storage] = [join(scratch, "shop"), join(scratch, "storage")];
  renameSync(makeProject(await task.files()), root);
  const calls = [];
  const started = performance.now();
  const window = await startController({
    roots: [root],
    storage,
    agent: noting(agent, calls),
    settings,
    rehearsal: { mode: rehearsal === "off" ? "off" : "auto", commands: "allow" },
  });
  const { controller, act } = window;
  // Nobody is there to click, and a command must not run outside the sandbox.
  controller.onDidChange(() => controller.open?.live.questions[0]?.answer());
  const result = { task: task.name, set: task.set, from, outside: [], writes: [] };
  const start = contents(root);
  let before = start;
  /** Acts, and notes every file that changed but may not have. */
  async function watched(type, fields, allowed = []) {
    const summary = await act(type, fields);
    const after = contents(root);
    result.outside.push(...changedBetween(before, after).filter((path) => !allowed.includes(path)));
    before = after;
    return summary;
  }

  try {
    let drafted = await (from === "request"
      ? watched("new", { request: task.request, builtIn: true })
      : watched("importContract", { text: referenceContract(task) }));
    // Every task asks for a change, so a person would answer prose with a click on "Turn this into a contract".
    result.wasProse = ["answer", "unknown"].includes(controller.open.task.reply?.kind);
    if (result.wasProse) drafted = await watched("makeContract", {});
    const listed = drafted.files.map((file) => file.path);
    result.reply = drafted.state === "PROPOSED" ? "contract" : (controller.open.task.reply?.kind ?? "fault");
    // A real bug may have a fix in other files than upstream's, and the tests will tell.
    const isEnough = task.isRealBug ? listed.length > 0 : task.needs.every((path) => listed.includes(path));
    result.usable = result.reply === "contract" && isEnough;
    result.extra = [...listed.filter((path) => !task.needs.includes(path)), ...drafted.unresolved];
    result.checks = drafted.checks.map((check) => check.text);

    if (result.usable) {
      const applied = await (rehearsal ? allAtOnce : fileByFile)(window, watched);
      const paths = controller.summary().files.map((file) => file.path);
      result.writes = paths.map((path) => ({ path, applied: applied.includes(path), text: before[path]?.toString() }));
    }
    Object.assign(result, besideTheFix(task, changedBetween(start, before)));
    result.trials = controller.open.task.trials.map((trial) => ({ passed: hasPassed(trial), runs: trial.runs }));
    const spent = controller.open.task.steps.flatMap((step) => step.usage ?? []);
    const sum = (key) => spent.reduce((all, usage) => all + usage[key], 0);
    Object.assign(result, {
      requests: sum("iterations"),
      inputTokens: sum("inputTokens"),
      outputTokens: sum("outputTokens"),
    });
    result.seconds = (performance.now() - started) / 1000;
    result.passed = result.usable && (await task.passes(root));
    if (validate && result.writes.some((write) => write.applied)) {
      // The review is not told the check's result, so that its opinion can be set against it.
      await watched("validate", { route: "session" });
      const opinions = controller.open.task.review?.criteria.map((criterion) => criterion.opinion) ?? [];
      const judged = opinions.some((opinion) => opinion !== "unclear");
      result.review = { judged, right: judged && opinions.every((opinion) => opinion === "met") === result.passed };
    }
    result.steps = controller.open.task.steps.map(({ kind, path, usage, fault, text, session }) => {
      return { kind, path, usage, fault, text, calls: calls.filter((call) => call.session === session) };
    });
    result.fault = result.steps.findLast((step) => step.fault)?.fault.message;
    return result;
  } finally {
    await controller.dispose();
    for (const folder of [root, storage]) rmSync(folder, { recursive: true, force: true });
  }
}

/** The same agent, with each tool call or text reply, and what was said to it, added to `calls`. */
function noting(agent, calls) {
  function run(turn, io) {
    const session = turn.sessionId;
    const noted = (tool) => ({
      ...tool,
      async run(input, ...rest) {
        const call = { session, tool: tool.name, input };
        calls.push(call);
        try {
          call.answer = await tool.run(input, ...rest);
          return call.answer;
        } catch (error) {
          call.refusal = error.message;
          throw error;
        }
      },
    });
    async function hear(text) {
      const refusal = await io.hear(text);
      calls.push({ session, text, refusal });
      return refusal;
    }
    return agent.run({ ...turn, tools: turn.tools.map(noted) }, { ...io, hear });
  }
  return { ...agent, run };
}
