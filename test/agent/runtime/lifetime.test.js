import assert from "node:assert/strict";
import { execFileSync, fork } from "node:child_process";
import { once } from "node:events";
import { copyFile, mkdir, readdir, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createAgent } from "../../../src/agent/client.ts";
import {
  filesUnder,
  recordingTool,
  startRuntime,
  turnFor,
  until,
  withEnvironment,
  workerPath,
} from "../../support/agent.js";
import { stdioServer } from "../../support/mcp-server.js";

describe("runtime: sessions and processes", () => {
  const others = [];
  let runtime, agent, model, run, stateDir, userDir;
  before(async () => {
    runtime = await startRuntime();
    ({ agent, model, run, stateDir } = runtime);
    userDir = join(runtime.directory, "user");
    await mkdir(userDir);
    const names = ["HOME", "USERPROFILE", "CLINE_DIR", "CLINE_DATA_DIR", "CLINE_SESSION_DATA_DIR"];
    assert.equal(agent.pid(), undefined);
    await withEnvironment(Object.fromEntries(names.map((name) => [name, userDir])), () => agent.warm());
  });
  after(async () => {
    await Promise.all(others.map((other) => other.dispose()));
    await runtime.close();
  });
  beforeEach(() => model.reset());

  function otherWindow(options) {
    others.push(createAgent({ workerPath, stateDir, log() {}, ...options }));
    return others.at(-1);
  }
  const said = (request) => request.body.messages.map(({ content }) => content);
  const session = () => ({ sessionId: crypto.randomUUID(), keep: true });
  const stubborn = { notes: { transport: stdioServer({ stubborn: true }), readOnlyTools: ["about"] } };
  const about = { calls: [{ name: "notes__about" }] };
  const serverPids = () => JSON.parse(model.requests[1].toolResults[0]).pids;

  it("keeps its state to its owner, and leaves the user's own Cline data alone", async () => {
    model.script("Fine.");
    await run(session());
    assert.deepEqual(await readdir(userDir), []);
    if (process.platform === "win32") return;
    const [transcript] = await filesUnder(join(stateDir, "transcripts"));
    for (const path of [stateDir, join(stateDir, "transcripts"), transcript.path]) {
      assert.equal((await stat(path)).mode & 0o077, 0, path);
    }
  });

  it("runs the turns of one session in order", async () => {
    const turn = session();
    model.script({ text: "A", delayMs: 50 }, "B");
    await Promise.all([run({ ...turn, prompt: "1" }), run({ ...turn, resume: true, prompt: "2", system: "New." })]);
    assert.deepEqual(said(model.requests[1]), ["New.", "1", "A", "2"]);
  });

  it("resumes after a first turn that was stopped in a tool call", async () => {
    const turn = session();
    const stop = new AbortController();
    const tools = [recordingTool("read_files", () => new Promise(() => stop.abort()))];
    model.script({ calls: [{ name: "read_files" }] }, "B");
    await run({ ...turn, tools, prompt: "1" }, { signal: stop.signal });
    assert.equal((await run({ ...turn, tools, resume: true, prompt: "2" })).text, "B");
    assert.deepEqual([model.requests[1].prompts, model.requests[1].toolResults.length], [["1", "2"], 1]);
  });

  it("resumes a transcript in ClineCore's format, and then its own", async () => {
    const turn = { ...session(), resume: true, tools: [recordingTool("read_files")] };
    await mkdir(join(stateDir, "transcripts"), { recursive: true, mode: 0o700 });
    const stored = new URL("../../fixtures/transcripts/cline-core.json", import.meta.url);
    await copyFile(stored, join(stateDir, "transcripts", `${turn.sessionId}.json`));
    model.script("A", "B");
    await run({ ...turn, prompt: "1" });
    await run({ ...turn, prompt: "2" });
    const [, ...messages] = model.requests[1].body.messages;
    assert.deepEqual(
      messages.map(({ role, content, tool_call_id }) => `${tool_call_id ?? role}: ${content}`),
      [
        "user: Request",
        "assistant: Reading.",
        "call_1: Text of a.",
        'call_2: {"error":"No such file."}',
        "user: Go on",
        "assistant: First answer.",
        "user: Last",
        "assistant: x",
        "user: 1",
        "assistant: A",
        "user: 2",
      ],
    );
    assert.deepEqual(
      messages[1].tool_calls.map((call) => [call.id, call.function.name, call.function.arguments]),
      [
        ["call_1", "read_files", '{"path":"a"}'],
        ["call_2", "read_files", '{"path":"absent"}'],
      ],
    );
  });

  it("forgets a further turn that failed or was stopped", async () => {
    const turn = session();
    const stop = new AbortController();
    model.script("A", { status: 401 }, { text: "Half", hang: true }, "B");
    await run({ ...turn, prompt: "1" });
    const again = { ...turn, resume: true, prompt: "2" };
    await run(again);
    await run(again, { signal: stop.signal, onProgress: ({ type }) => type === "text" && stop.abort() });
    assert.equal((await run(again)).text, "B");
    assert.deepEqual(said(model.requests[3]).slice(1), ["1", "A", "2"]);
  });

  it("leaves no text of a session that is not kept, or is forgotten", async () => {
    const kept = session();
    model.respond("Fine.");
    await run({ prompt: "passing-remark" });
    await run({ ...kept, prompt: "passing-remark" });
    await agent.forget([kept.sessionId]);
    const holders = (await filesUnder(stateDir)).filter(({ text }) => text.includes("passing-remark"));
    assert.deepEqual(
      holders.map(({ path }) => path),
      [],
    );
    assert.match((await run({ ...kept, resume: true })).fault.message, /no longer stored/);
  });

  it("reports a dead worker, ends its servers, and resumes in a new one and in another window", async () => {
    const turn = session();
    model.script(about, "A", { hang: true }, "B", "C");
    await run({ ...turn, prompt: "1", mcpServers: stubborn });
    const again = { ...turn, resume: true, prompt: "2", mcpServers: stubborn };
    const dying = run(again);
    await until(() => model.requests.length === 3);
    process.kill(agent.pid(), "SIGKILL");
    assert.equal((await dying).fault.kind, "worker");
    await until(() => !serverPids().some(isRunning));

    const on = otherWindow({ idleMs: 100 });
    assert.equal((await run({ ...again, mcpServers: {} })).text, "B");
    assert.equal((await run({ ...turn, resume: true, prompt: "3" }, { on })).text, "C");
    assert.deepEqual(model.requests[4].prompts, ["1", "2", "3"]);
    assert.deepEqual(said(model.requests[4]).slice(-5), [model.requests[1].toolResults[0], "A", "2", "B", "3"]);
  });

  it("starts one worker when it is warmed, with no request to a model", async () => {
    const log = [];
    const on = otherWindow({ log: (line) => log.push(line) });
    on.warm();
    on.warm();
    await until(() => log.length);
    await on.providers();
    assert.deepEqual([log, model.requests], [["The worker is warm."], []]);
  });

  it("lets an idle worker go, but not a busy one", async () => {
    const on = otherWindow({ idleMs: 50 });
    model.script({ text: ["a", "b"], delayMs: 100 });
    on.warm();
    const pid = on.pid();
    assert.equal((await run({}, { on })).text, "ab");
    await until(() => !isRunning(pid));
    assert.equal(on.pid(), undefined);
  });

  it("leaves no process when the host is killed", async () => {
    model.script(about, { hang: true });
    const host = fork(new URL("../../support/agent-host.js", import.meta.url), { execArgv: [] });
    try {
      host.send({ stateDir, turn: turnFor(model, { mcpServers: stubborn }) });
      const [worker] = await once(host, "message");
      await until(() => model.requests.length === 2);
      const pids = [worker, ...serverPids()];
      assert.ok(pids.every(isRunning));
      host.kill("SIGKILL");
      await until(() => !pids.some(isRunning));
    } finally {
      host.kill("SIGKILL");
    }
  });

  it("gives cline_harness_unavailable for a missing or broken bundle and for an old Node", async () => {
    const broken = join(runtime.directory, "broken.cjs");
    await writeFile(broken, 'require("./cline.cjs")');
    const missing = await run({}, { on: otherWindow({ workerPath: join(runtime.directory, "absent.cjs") }) });
    const failing = await run({}, { on: otherWindow({ workerPath: broken }) });
    const { node } = process.versions;
    Object.defineProperty(process.versions, "node", { value: "20.18.1" });
    const old = await run({}, { on: otherWindow() }).finally(() =>
      Object.defineProperty(process.versions, "node", { value: node }),
    );
    for (const [{ fault }, remedy] of [
      [missing, /Reinstall/],
      [failing, /Reinstall/],
      [old, /Update to VS Code 1\.105/],
    ]) {
      assert.equal(fault.kind, "cline_harness_unavailable");
      assert.match(fault.message, remedy);
    }
  });

  it("shuts down in mid-turn, leaving no process", async () => {
    model.script(about, { hang: true });
    const running = run({ mcpServers: stubborn });
    await until(() => model.requests.length === 2);
    const worker = agent.pid();
    await Promise.all([agent, ...others].map((each) => each.dispose()));
    assert.equal((await running).finishReason, "aborted");
    assert.equal(isRunning(worker), false);
    await until(() => !serverPids().some(isRunning));
    assert.deepEqual([(await run()).finishReason, agent.pid()], ["aborted", undefined]);
  });
});

function isRunning(pid) {
  try {
    process.kill(pid, 0);
    // In a container, nothing may reap an orphan.
    return process.platform === "win32" || !execFileSync("ps", ["-o", "stat=", "-p", String(pid)]).includes("Z");
  } catch {
    return false;
  }
}
