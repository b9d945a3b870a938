import { once } from "node:events";
import { renameSync, rmSync, writeFileSync } from "node:fs";
import { createServer, request as forward } from "node:http";
import { join } from "node:path";
import { makeProject } from "../../test/support/target.js";
import { run } from "../setup/processes.js";
import { besideTheFix, changedBetween, contents } from "./contents.js";

/**
 * The baseline: one task under Aider, on the same Ollama model. A small task gets every file and Aider's default
 * `whole` format. A package's gets the one file that it needs and the `diff` format in a window of one size, since a whole
 * file would take a slow model ten minutes.
 */
export async function attemptWithAider(task, { aider, scratch, settings: { model } }) {
  const root = join(scratch, "shop");
  const files = await task.files();
  renameSync(makeProject(files), root);
  const before = contents(root);
  const meter = await startMeter(model.baseUrl ?? "http://127.0.0.1:11434");
  const name = `ollama_chat/${model.id}`;
  // With this, and the variable below, Aider looks nothing up on the network.
  const metadata = join(scratch, "models.json");
  writeFileSync(metadata, JSON.stringify({ [name]: { litellm_provider: "ollama_chat", mode: "chat" } }));
  const isSmall = ["small", "small-held-out"].includes(task.set);
  // By default Aider asks for another window size each time, so Ollama loads the model and reads the whole prompt again.
  const steady = join(scratch, "settings.json");
  writeFileSync(steady, JSON.stringify([{ name, extra_params: { num_ctx: 32_768 } }]));
  const args = [
    ...(isSmall ? [] : [`--model-settings-file=${steady}`]),
    ...[`--model=${name}`, `--model-metadata-file=${metadata}`, `--edit-format=${isSmall ? "whole" : "diff"}`],
    ...["--yes-always", "--no-auto-commits", "--no-gitignore", "--map-tokens=0", "--no-pretty", "--timeout=3600"],
    ...["--no-check-update", "--no-analytics", "--no-show-release-notes", "--no-show-model-warnings"],
    ...["--no-detect-urls", "--no-suggest-shell-commands", `--message=${task.request}`],
    ...(isSmall ? Object.keys(files) : task.needs),
  ];
  const env = { PATH: process.env.PATH, HOME: scratch, OLLAMA_API_BASE: meter.origin };
  const started = performance.now();
  try {
    const options = { cwd: root, env: { ...env, LITELLM_LOCAL_MODEL_COST_MAP: "True" }, quiet: true };
    const output = await run(aider, args, options).catch((error) => error.message);
    const seconds = (performance.now() - started) / 1000;
    const changed = changedBetween(before, contents(root)).filter((path) => !/^\.(aider|git\/)/.test(path));
    const outcome = { passed: await task.passes(root), changed, ...besideTheFix(task, changed) };
    return { task: task.name, set: task.set, ...outcome, ...meter.spent, seconds, output };
  } finally {
    meter.close();
    rmSync(root, { recursive: true, force: true });
  }
}

/** Passes requests on to Ollama, and adds up the counts that Ollama itself reports. */
async function startMeter(origin) {
  const spent = { requests: 0, inputTokens: 0, outputTokens: 0 };
  const server = createServer((incoming, response) => {
    const onward = forward(new URL(incoming.url, origin), { method: incoming.method }, (reply) => {
      let body = "";
      reply.on("data", (chunk) => (body += chunk));
      reply.on("end", () => {
        spent.inputTokens += Number(/"prompt_eval_count":(\d+)/.exec(body)?.[1] ?? 0);
        spent.outputTokens += Number(/"eval_count":(\d+)/.exec(body)?.[1] ?? 0);
      });
      reply.pipe(response.writeHead(reply.statusCode, reply.headers));
    });
    if (incoming.url === "/api/chat") spent.requests++;
    incoming.pipe(onward.on("error", () => response.destroy()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { origin: `http://127.0.0.1:${server.address().port}`, spent, close: () => server.close() };
}
