import { fork } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { redactor, secretsOf, spellingsOf } from "../../src/agent/redact.ts";
import { makeProject, makeTarget, putFiles } from "../../test/support/target.js";
import { stopAtExit } from "../setup/processes.js";
import { withSandboxedTools } from "./cline-sandbox.js";
import { besideTheFix, isWork } from "./contents.js";

/**
 * The baseline: one task in a default Cline SDK session. The session holds the key and talks to the model. Its tools
 * run in the sandbox, and the files that they leave there are copied out to be judged.
 */
export async function attemptWithCline(task, { scratch, settings, baselineRequests }) {
  const root = join(scratch, "shop");
  renameSync(makeProject(await task.files()), root);
  const home = mkdtempSync(join(scratch, "cline-"));
  const keys = spellingsOf(secretsOf({ ...settings, mcpServers: {} }));
  const calls = [];
  try {
    const wish = { root, home, prompt: task.request, settings, maxIterations: baselineRequests };
    const { changes, fault, ...ended } = await withSandboxedTools(
      makeTarget(root, { ownKeys: async () => keys }),
      async (call) => {
        const noted = async (tool, input) => {
          const reply = await call(tool, input);
          if (tool !== "changes") calls.push({ tool, input, ...reply });
          return reply;
        };
        const ended = await runSession(wish, noted);
        const { answer, error } = await call("changes", []);
        return { ...ended, changes: answer ?? {}, fault: ended.fault ?? error };
      },
    );
    const changed = copyOut(changes, root);
    const outcome = { passed: await task.passes(root), changed, ...besideTheFix(task, changed) };
    return { task: task.name, set: task.set, ...outcome, ...ended, fault: fault && redactor(keys)(fault), calls };
  } finally {
    for (const folder of [root, home]) rmSync(folder, { recursive: true, force: true });
  }
}

/** The SDK's folders are global to a process, and it does not always let that process end. So it gets its own. */
async function runSession(wish, call) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(CLINE_|OTEL_|XDG_)/i.test(name));
  const child = fork(join(import.meta.dirname, "cline-session.js"), {
    cwd: wish.root,
    env: { ...Object.fromEntries(inherited), HOME: wish.home },
    execArgv: ["--disable-warning=ExperimentalWarning"],
  });
  const stop = stopAtExit(child);
  const exit = once(child, "exit");
  try {
    return await new Promise((resolve, reject) => {
      exit.then(([code]) => reject(new Error(`The Cline session ended with ${code}.`)), reject);
      child.on("message", async ({ id, tool, input, ended }) => {
        if (ended) return resolve(ended);
        // A tool can answer after the session has given up on it and ended.
        child.send({ id, ...(await call(tool, input)) }, () => {});
      });
      child.send(wish);
    });
  } finally {
    stop();
    await exit;
  }
}

/** The list comes from inside the sandbox, so no path in it is trusted. */
function copyOut(changes, root) {
  const isInside = (path) => path.split("/").every((part) => !["", ".", ".."].includes(part));
  const paths = Object.keys(changes).filter((path) => isInside(path) && isWork(path));
  for (const path of paths) if (existsSync(join(root, path))) rmSync(join(root, path), { recursive: true });
  for (const path of paths)
    if (changes[path] !== null) putFiles(root, { [path]: Buffer.from(changes[path], "base64") });
  return paths;
}
