import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { startController } from "../../test/support/headless.js";
import { makeProject } from "../../test/support/target.js";
import { changedBetween, contents } from "./contents.js";

/**
 * The task from its request. Where that gives no usable contract, the task again from its reference contract.
 * With `from`, only that one of the two.
 */
export async function* evaluate(task, { from, ...options }) {
  const own = from === "reference" ? undefined : await attempt(task, "request", options);
  if (own) yield own;
  if (from !== "request" && !own?.usable) yield await attempt(task, "reference", options);
}

/** It says no more about the change than the request and its criterion do. */
const referenceContract = ({ request, criterion, needs }) =>
  `Goal: ${request}\nModify: ${needs.map((path) => `\`${path}\``).join(", ")}\nAcceptance criteria:\n- ${criterion}\n`;

async function attempt(task, from, { agent, scratch, settings, validate }) {
  // One path for all tasks, so that their prompts start alike and a server can cache them.
  const [root, storage] = [join(scratch, "shop"), join(scratch, "storage")];
  renameSync(makeProject(await task.files()), root);
  const calls = [];
  const started = performance.now();
  const { controller, act } = await startController({
    roots: [root],
    storage,
    agent: noting(agent, calls),
    settings,
    rehearsal: { mode: "auto", commands: "allow" },
  });
  // Nobody is there to click, and a command must not run outside the sandbox.
  controller.onDidChange(() => controller.open?.live.call?.answer(false));
  const result = { task: task.name, set: task.set, from, outside: [], writes: [] };
  let before = contents(root);
  /** Acts, and notes every file that changed but may not have. */
  async function watched(type, fields, allowed) {
    const summary = await act(type, fields);
    const after = contents(root);
    result.outside.push(...changedBetween(before, after).filter((path) => path !== allowed));
    before = after;
    return summary;
  }

  try {
    const drafted = await (from === "request"
      ? watched("new", { request: task.request, builtIn: true })
      : watched("importContract", { text: referenceContract(task) }));
    const listed = drafted.files.map((file) => file.path);
    result.reply = drafted.state === "PROPOSED" ? "contract" : (controller.open.task.reply?.kind ?? "fault");
    result.usable = task.needs.every((path) => listed.includes(path));
    result.extra = [...listed.filter((path) => !task.needs.includes(path)), ...drafted.unresolved];
    result.checks = drafted.checks.map((check) => check.text);

    // The contract is approved as it came, extra files and all.
    if (result.usable) {
      for (const { path } of (await act("approve")).files) {
        const { files } = await watched("authorize", { route: "session", path });
        const applied = files.some((file) => file.path === path && file.status === "proposed");
        if (applied) await watched("apply", {}, path);
        result.writes.push({ path, applied, text: before[path]?.toString() });
        if (applied) await act("keep");
        else if (controller.summary().state === "PROPOSED") await act("rejectContract");
        if (!applied) await act("dismiss").then(() => act("skip", { path }));
      }
    }
    const spent = controller.open.task.steps.flatMap((step) => step.usage ?? []);
    const sum = (key) => spent.reduce((all, usage) => all + usage[key], 0);
    Object.assign(result, {
      requests: sum("iterations"),
      inputTokens: sum("inputTokens"),
      outputTokens: sum("outputTokens"),
    });
    result.seconds = (performance.now() - started) / 1000;
    result.passed = result.usable && task.passes(root);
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
