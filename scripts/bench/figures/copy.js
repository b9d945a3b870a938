import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { homeOf, inBackground, removeCopies } from "../../../src/workspace/rehearsal/copy/cache.ts";
import { onStage } from "../../../src/workspace/rehearsal/stage.ts";
import { copies, placeOf } from "../../../test/support/stage.js";
import { git, makeProject, makeTarget, putFiles } from "../../../test/support/target.js";
import { useBubblewrap } from "../../setup/bubblewrap.js";
import { scratchDirectory } from "../../setup/cleanup.js";
import { alternately, median, timed } from "../sampling.js";

const io = { signal: new AbortController().signal, ms: 600_000, onOutput() {} };
const drafts = new Map([["src/0/0.js", { bytes: Buffer.from("A draft\n") }]]);
const run = promisify(execFile);

/** A repository with this many files of 4 KB, ten to a folder. A fifth are sources, and the rest are dependencies. */
function projectOf(count) {
  const root = makeProject({ ".gitignore": "node_modules\n" });
  const body = "export function ordinary(value) {\n  return value + 1;\n}\n".repeat(70);
  const pathOf = (at) => `${at < count / 5 ? "src" : "node_modules"}/${Math.floor(at / 10)}/${at % 10}.js`;
  putFiles(root, Object.fromEntries(Array.from({ length: count }, (_, at) => [pathOf(at), body])));
  git(root, "add", "-A");
  git(root, "-c", "gc.auto=0", "commit", "-qm", "Files");
  return root;
}

/** The quickest way that Node has: blocking calls, and nothing kept. */
function lstatAll(folder) {
  for (const name of readdirSync(folder))
    if (lstatSync(`${folder}/${name}`).isDirectory()) lstatAll(`${folder}/${name}`);
}

export async function measure(rig) {
  if (process.platform === "win32") return [];
  await useBubblewrap();
  process.env.TASK_CONTRACT_COPIES = scratchDirectory("copies");
  const rows = [];
  for (const count of [10_000, 100_000]) {
    const root = projectOf(count);
    const [plain, home] = [join(scratchDirectory("plain"), "copy"), await homeOf(root)];
    const places = await Promise.all(copies.map((name) => placeOf(name, root)));
    const atRest = () => inBackground(home, async () => {});

    /** From before the stage is built until its result is there, without the command's own time. */
    async function trial(place) {
      let own = 0;
      const ms = await timed(() =>
        onStage(makeTarget(root), { place, drafts, signal: io.signal }, async (stage) => {
          const { exitCode, durationMs } = await stage.run("mkdir made && echo x > made/file", io);
          assert.equal(exitCode, 0);
          own = durationMs;
        }),
      );
      await atRest();
      return ms - own;
    }
    const afresh = (remove, work) => async () => {
      await remove();
      await run("sync");
      return work();
    };
    const compared = async (rounds, works, warmUp) =>
      (await alternately(rig.rounds(rounds), works, { warmUp })).map(median);

    const [first, cp] = await compared(
      3,
      [
        afresh(removeCopies, () => trial(places[0])),
        afresh(
          () => run("rm", ["-rf", plain]),
          () => timed(() => run("cp", ["-a", root, plain])),
        ),
      ],
      0,
    );
    const [lstat, ...later] = await compared(
      7,
      [() => timed(async () => [root, plain].map(lstatAll)), ...places.map((place) => () => trial(place))],
      1,
    );
    const files = `${count.toLocaleString("en")} files`;
    rows.push(
      { name: `The first copy, ${files}`, value: first, unit: "ms", baseline: cp, against: "cp -a", ratio: 1.5 },
      ...later.map((value, at) => ({
        name: `A later trial's set-up, ${files}, ${places[at].guard?.name ?? "no guard"}`,
        ...{ value, unit: "ms", baseline: lstat, against: "an lstat of both trees", ratio: 1.5 },
      })),
    );
  }
  return rows;
}
