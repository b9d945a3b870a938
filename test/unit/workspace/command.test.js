import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import iconv from "iconv-lite";
import { abridged, runCommand } from "../../../src/workspace/programs/command.ts";
import { makeProject } from "../../support/target.js";

const posix = process.platform === "win32" ? it.skip : it;
const node = `"${process.execPath}"`;

/** An orphan that nobody has reaped yet is a zombie, and has ended. */
async function assertEnds(pid) {
  assert.ok(pid > 1);
  for (let tries = 0; tries < 200; tries++) {
    if (/^\s*(Z|$)/.test(spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout)) return;
    await setTimeout(25);
  }
  process.kill(pid, "SIGKILL");
  assert.fail(`Process ${pid} was left running`);
}

describe("running a check", () => {
  function run(script, { command = `${node} check.cjs`, stopWhen = () => false, shell, encoding } = {}) {
    const stop = new AbortController();
    const onOutput = (text) => stopWhen(text) && stop.abort();
    return runCommand(command, makeProject({ "check.cjs": script }, { git: false }), {
      signal: stop.signal,
      shell,
      encoding,
      onOutput,
    });
  }

  it("reports the exit code and the output as a terminal would leave it", async () => {
    const script = String.raw`process.stderr.write("1%\r99%\r\x1b[31mfailed é\x1b[0m\r\n"); process.exitCode = 3`;
    const { durationMs, ...result } = await run(script);
    assert.deepEqual(result, { exitCode: 3, output: "failed é\n", stopped: false });
    assert.ok(durationMs > 0);
  });

  it("gives it no input and none of the editor's variables", async () => {
    process.env.ELECTRON_RUN_AS_NODE = "1";
    const running = run('process.stdin.resume().on("end", () => console.log(process.env.ELECTRON_RUN_AS_NODE))');
    delete process.env.ELECTRON_RUN_AS_NODE;
    assert.equal((await running).output, "undefined\n");
  });

  for (const shell of ["/bin/bash", "/usr/bin/fish", "/usr/bin/pwsh"]) {
    posix(`sources a script, and ends what is left, for a developer who uses ${shell}`, async () => {
      const command = "source ./check.cjs && sleep $WAIT & echo $!; source ./check.cjs && exit $WAIT";
      const { exitCode, output } = await run("WAIT=60", { command, shell });
      assert.equal(exitCode, 60);
      await assertEnds(Number(output));
    });
  }

  it("keeps the start, a failure in colour and the very end of a flood", async () => {
    const script = String.raw`const flood = "x\n".repeat(250000);
      console.log("the start\n" + flood + "\x1b[31mFAIL\x1b[0m sums\n" + flood + "the end")`;
    const { output } = await run(script);
    assert.ok(output.length < 257_000);
    for (const text of [output, abridged(output)])
      assert.match(
        text.replace(/^x\n/gm, ""),
        /^the start\n\[output is cut here\]\nFAIL sums\n\[output is cut here\]\nthe end\n$/,
      );
  });

  for (const [encoding, text] of [
    ["shiftjis", "テスト失敗"],
    ["euckr", "실패"],
    ["windows1251", "ошибка"],
    ["cp950", "失敗"],
  ]) {
    it(`decodes ${encoding}, also where a character comes in two parts`, async () => {
      const script = `const bytes = Buffer.from("${iconv.encode(text, encoding).toString("hex")}", "hex");
        process.stdout.write(bytes.subarray(0, 1), () => setTimeout(() => process.stdout.write(bytes.subarray(1)), 20));`;
      assert.equal((await run(script, { encoding })).output, text);
    });
  }

  it("reads UTF-8 when the files are in UTF-16 or in an unknown encoding", async () => {
    for (const encoding of ["utf16le", "utf8bom", "unknown"])
      assert.equal((await run('console.log("é")', { encoding })).output, "é\n");
  });

  it("stops endless output", async () => {
    let received = 0;
    const stopWhen = (text) => {
      received += text.length;
      return received > 500_000;
    };
    const result = await run('(function more() { process.stdout.write("y".repeat(9999), more); })()', { stopWhen });
    assert.deepEqual([result.stopped, result.exitCode, result.output.length < 257_000], [true, null, true]);
  });

  it("fails plainly for an unknown command or folder", async () => {
    const { exitCode, output } = await run("", { command: "no-such-check" });
    assert.ok(exitCode > 0 && output.includes("no-such-check"));
    const io = { signal: new AbortController().signal, onOutput() {} };
    await assert.rejects(runCommand("exit 0", join(makeProject({}, { git: false }), "gone"), io), /could not start/);
  });

  posix("stops descendants that ignore SIGTERM or have a group of their own", async () => {
    const script = `process.on("SIGTERM", () => {});
      const child = require("child_process").spawn("sleep", ["60"], { detached: true, stdio: "ignore" });
      console.log(process.pid + " " + child.pid); setInterval(() => {}, 1000);`;
    const { output, stopped } = await run(script, { stopWhen: () => true });
    assert.ok(stopped);
    for (const pid of output.split("\n")[0].split(" ")) await assertEnds(Number(pid));
  });

  posix("ends what a finished check left in the background", async () => {
    const { exitCode, output } = await run("", { command: "sleep 60 & echo $!" });
    assert.equal(exitCode, 0);
    await assertEnds(Number(output));
  });

  posix("ends the check when its host is killed", async () => {
    const module = new URL("../../../src/workspace/programs/command.ts", import.meta.url);
    const script = `import { runCommand } from "${module}";
      await runCommand("sleep 60 & echo $!; wait", ".", { signal: new AbortController().signal, onOutput: console.log });`;
    const host = spawn(process.execPath, ["--input-type=module", "-e", script], {
      stdio: ["ignore", "pipe", "ignore"],
    });
    const [pid] = await once(host.stdout, "data");
    host.kill("SIGKILL");
    await assertEnds(Number(String(pid)));
  });
});
