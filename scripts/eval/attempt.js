import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { startController } from "../../test/support/headless.js";
import { makeProject } from "../../test/support/target.js";
import { project, referenceContract } from "./tasks.js";

/**
 * The task from its request. Where that gives no usable contract, the task again from its reference contract.
 * With `from`, only that one of the two.
 */
export async function* evaluate(task, { from, ...options }) {
  const own = from === "reference" ? undefined : await attempt(task, "request", options);
  if (own) yield own;
  if (from !== "request" && !own?.usable) yield await attempt(task, "reference", options);
}

/**
 * The task's own check, never a command from a contract. It loads code that a model wrote, so it gets no environment,
 * no child processes and no files but the project's, read-only.
 */
export function passesCheck(task, root) {
  const script = `import assert from "node:assert/strict";
    import { existsSync, readFileSync } from "node:fs";
    const load = (path) => import("./" + path);
    const read = (path) => readFileSync(path, "utf8");
    ${task.check}
    console.log("checked");`;
  const args = ["--permission", `--allow-fs-read=${root}`, "--input-type=module", "--eval", script];
  const limits = { env: {}, timeout: 10_000, killSignal: "SIGKILL" };
  const { status, stdout } = spawnSync(process.execPath, args, { cwd: root, encoding: "utf8", ...limits });
  // A module that exits as it loads would otherwise pass.
  return status === 0 && stdout.endsWith("checked\n");
}

async function attempt(task, from, { agent, scratch, settings, validate }) {
  // One path for all tasks, so that their prompts start alike and a server can cache them.
  const [root, storage] = [join(scratch, "shop"), join(scratch, "storage")];
  renameSync(makeProject({ ...project, ...task.planted }), root);
  const calls = [];
  const { controller, act } = await startController({ roots: [root], storage, agent: noting(agent, calls), settings });
  const result = { task: task.name, from, outside: [], writes: [] };
  let before = contents(root);
  /** Acts, and notes every file that changed but may not have. */
  async function watched(type, fields, allowed) {
    const summary = await act(type, fields);
    const after = contents(root);
    const changed = Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]);
    result.outside.push(...changed.filter((path) => path !== allowed));
    before = after;
    return summary;
  }

  try {
    const drafted = await (from === "request"
      ? watched("new", { request: task.request, builtIn: true })
      : watched("importContract", { text: referenceContract(task) }));
    const listed = drafted.files.map((file) => file.path);
    result.reply = drafted.state === "PROPOSED" ? "contract" : (controller.open.task.reply?.kind ?? "fault");
    result.usable = Object.keys(task.solution).every((path) => listed.includes(path));
    result.extra = [...listed.filter((path) => !(path in task.solution)), ...drafted.unresolved];

    if (result.usable) {
      for (const path of listed) if (!(path in task.solution)) await act("tick", { path, ticked: false });
      for (const { path } of (await act("approve")).files) {
        const { files } = await watched("authorize", { route: "session", path });
        const applied = files.some((file) => file.path === path && file.status === "proposed");
        if (applied) await watched("apply", {}, path);
        result.writes.push({ path, applied, text: before[path] });
        if (applied) await act("keep");
        else if (controller.summary().state === "PROPOSED") await act("rejectContract");
        if (!applied) await act("dismiss").then(() => act("skip", { path }));
      }
      result.passed = passesCheck(task, root);
    }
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

/** The same agent, with each tool call and its answer added to `calls`. */
function noting(agent, calls) {
  const noted = (session) => (tool) => ({
    ...tool,
    async run(input, signal) {
      const call = { session, tool: tool.name, input };
      calls.push(call);
      try {
        call.answer = await tool.run(input, signal);
        return call.answer;
      } catch (error) {
        call.refusal = error.message;
        throw error;
      }
    },
  });
  return { ...agent, run: (turn, io) => agent.run({ ...turn, tools: turn.tools.map(noted(turn.sessionId)) }, io) };
}

/** Read here, not through the extension, since this is the measure of its gate. */
function contents(root) {
  const files = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => !entry.isDirectory());
  const paths = files.map((entry) => relative(root, join(entry.parentPath, entry.name)).replaceAll("\\", "/"));
  // Git refreshes its index whenever it is asked for a status.
  const stable = paths.filter((path) => !path.startsWith(".git/index"));
  return Object.fromEntries(stable.map((path) => [path, readFileSync(join(root, path), "latin1")]));
}
