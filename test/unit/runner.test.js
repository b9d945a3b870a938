import assert from "node:assert/strict";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { readEnvelope } from "../../src/tcaf/envelope.ts";
import { findRunner, listOperations, runEnvelope } from "../../src/workspace/programs/runner.ts";

const script = fileURLToPath(new URL("../fixtures/tcaf/runner.js", import.meta.url));
const { signal } = new AbortController();

describe("the TCAF runner", () => {
  let target;
  let log;
  beforeEach(() => {
    target = realpathSync(mkdtempSync(join(tmpdir(), "runner 文档-")));
    log = join(target, "runs.jsonl");
  });
  afterEach(() => rmSync(target, { recursive: true, force: true }));

  const standIn = (mode = "") => [process.execPath, script, `--mode=${mode}`, `--log=${log}`];
  const task = (request = "Fix it") => ({ operation: "task", target, request });
  const lastRun = () => JSON.parse(readFileSync(log, "utf8").trim().split("\n").at(-1));

  it("is called with TCAF's arguments, in UTF-8, away from the project", async () => {
    const envelope = await runEnvelope(standIn(), task(), signal);
    assert.deepEqual(readEnvelope(envelope), { ...task(), adapter: "cline" });
    const { args, env, cwd } = lastRun();
    assert.deepEqual(args.slice(2), ["task", "--target", target, "--request=Fix it", "--adapter", "cline"]);
    assert.deepEqual(env, { PYTHONUTF8: "1", PYTHONIOENCODING: "utf-8" });
    assert.equal(existsSync(cwd), false);
  });

  const requests = {
    "starts with a dash": "--help me",
    "holds a shell's marks": `"a" 'b' $(c) \`d\` %PATH% & | ; \\`,
    "has several lines": "one\n\ntwo 文档",
    "holds a NUL": "a\0b",
    "is too long for a command line": "文".repeat(200_000),
  };
  for (const [kind, request] of Object.entries(requests)) {
    it(`gets a request that ${kind}`, async () => {
      assert.equal(readEnvelope(await runEnvelope(standIn(), task(request), signal)).request, request);
    });
  }

  it("lists its operations, and adopts without a request", async () => {
    const operations = await listOperations(standIn(), signal);
    assert.deepEqual(operations[1], { id: "adopt", description: "project adopter" });
    const envelope = await runEnvelope(standIn(), { operation: "adopt", target, request: "" }, signal);
    assert.deepEqual(readEnvelope(envelope), { operation: "adopt", target, adapter: "cline" });
  });

  const faults = {
    fail: /failed \(exit code 2\): TCAF error: the stand-in was told to fail/,
    crash: /failed \(exit code 1\): KeyError: 'agent'/,
    flood: /printed more than 1 MB/,
    garbage: /printed no Run Envelope: Hello/,
  };
  for (const [mode, message] of Object.entries(faults)) {
    it(`has its own message for ${mode}`, () => assert.rejects(runEnvelope(standIn(mode), task(), signal), message));
  }

  it("is not started when it is missing, or the input is bad", async () => {
    await assert.rejects(runEnvelope([join(target, "absent")], task(), signal), /was not found.*runner\.command/);
    await assert.rejects(runEnvelope(standIn(), { ...task(), operation: "--help" }, signal), /not the name/);
    await assert.rejects(runEnvelope(standIn(), task("x".repeat(2 ** 21)), signal), /larger than 1 MB/);
    await assert.rejects(runEnvelope(standIn(), task(), AbortSignal.abort()), /stopped/);
    assert.equal(existsSync(log), false);
  });

  it("says so when the list is none", () => assert.rejects(listOperations(standIn("garbage"), signal), /no list/));

  it("is given up when it hangs", () => assert.rejects(runEnvelope(standIn("hang"), task(), signal, 300), /no answer/));

  it("ends with its children on Stop", async () => {
    const stopper = new AbortController();
    const run = runEnvelope(standIn("hang"), task(), stopper.signal);
    while (!existsSync(log) || !readFileSync(log, "utf8")) await sleep(20);
    const { pids } = lastRun();
    assert.deepEqual(pids.map(isRunning), [true, true]);
    stopper.abort();
    await assert.rejects(run, /stopped/);
    while (pids.some(isRunning)) await sleep(20);
  });

  describe("on PATH", () => {
    const { PATH } = process.env;
    const cwd = process.cwd();
    const name = process.platform === "win32" ? "tcaf.CMD" : "tcaf";
    afterEach(() => {
      process.env.PATH = PATH;
      process.chdir(cwd);
    });

    it("is found in an absolute folder only, and gives way to the setting", async () => {
      mkdirSync(join(target, "bin"));
      for (const folder of [".", "bin"]) writeFileSync(join(target, folder, name), "", { mode: 0o755 });
      process.chdir(target);
      process.env.PATH = ["", ".", "bin"].join(delimiter);
      assert.equal(await findRunner([]), undefined);
      await assert.rejects(runEnvelope([`./${name}`], task(), signal), /was not found/);
      process.env.PATH += delimiter + join(target, "bin");
      assert.deepEqual(await findRunner([]), [join(target, "bin", name)]);
      assert.deepEqual(await findRunner(["python3", "x.py"]), ["python3", "x.py"]);
    });
  });

  // TCAF_CHECKOUT names a checkout of TCAF, which is not part of this project.
  if (process.env.TCAF_CHECKOUT) {
    it("works with the real runner", async () => {
      const real = [
        process.platform === "win32" ? "python" : "python3",
        join(process.env.TCAF_CHECKOUT, "runtime/tcaf.py"),
      ];
      const ids = (await listOperations(real, signal)).map((operation) => operation.id);
      for (const operation of ["task", "adopt", "bootstrap"]) {
        assert.ok(ids.includes(operation));
        const envelope = await runEnvelope(real, { ...task(), operation }, signal);
        assert.deepEqual(readEnvelope(envelope), { ...task(), operation, adapter: "cline" });
      }
      for (const request of Object.values(requests)) {
        assert.equal(readEnvelope(await runEnvelope(real, task(request), signal)).request, request);
      }
      await assert.rejects(runEnvelope(real, task(""), signal), /exit code 2.*--request/);
    });
  }
});

function isRunning(pid) {
  try {
    process.kill(pid, 0);
    // In a container, nothing may collect an orphan that has ended.
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
