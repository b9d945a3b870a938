import { readFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { differences, hashesOf } from "./hashes.js";
import { markDamaged, plantBug } from "./prepare.js";
import { runForReal } from "./shell.js";

/**
 * Each case starts on the working project, and throws if anything goes wrong. The first line of its error goes into
 * the table. A rehearsal that used the real file in place of the draft would give the opposite result in each.
 * The install comes last, because the network then stays open for the folder.
 */
export const casesOf = (project) => ({ wrong, right, ...(project.install && { install }) });

async function wrong({ project, place, developer }) {
  const { root, check, bug } = project;
  const real = await runForReal(check, root);
  expect(real.passed, "the working project fails for real", real.output);
  const result = await leavingUnchanged(project, () => developer.rehearse(bug, check));
  expectResult(result, "failed", place);
  // A fault of the place can also fail the check.
  const isCaught = result.trial.runs.some(({ output }) => showsBug(project, output));
  expect(isCaught, "failed, but not because of the draft");
}

async function right({ project, place, developer, seconds }) {
  const { root, check, bug } = project;
  plantBug(project);
  const real = await runForReal(check, root);
  expect(!real.passed && showsBug(project, real.output), "the planted bug is not caught for real", real.output);
  const fix = { path: bug.path, from: bug.to, to: bug.from };
  const result = await leavingUnchanged(project, async () => {
    const result = await developer.rehearse(fix, check);
    expectResult(result, "passed", place);
    return result;
  });
  seconds[place] = result.trial.seconds;
  const { milliseconds } = await expectPass(developer);
  seconds.real ??= milliseconds / 1000;
}

async function install({ project, place, developer }) {
  const { root, install } = project;
  const { command, lock, check } = install;
  const readLock = () => readFileSync(join(root, lock), "utf8");
  const original = readLock();
  expect(!(await runForReal(check, root)).passed, "the new dependency is there already");
  const previewed = await leavingUnchanged(project, async () => {
    let result = await developer.rehearse(install, check, { path: lock, command });
    if (place === "sandbox" && result.status !== "passed") result = (await developer.openNetworkIfOffered()) ?? result;
    expectResult(result, "passed", place);
    return developer.preview(lock);
  });
  await expectPass(developer);
  expect(readLock() !== original, "Apply left the lock file as it was");
  expect(readLock() === previewed, "the lock file differs from its preview", firstDifference(previewed, readLock()));
}

/** A change to the real project is the worse fault, so it is reported even if `action` throws. */
async function leavingUnchanged(project, action) {
  const { watched } = project;
  const before = hashesOf(watched);
  const [result] = await Promise.allSettled([action()]);
  const changes = differences(before, hashesOf(watched));
  if (changes.length > 0) markDamaged(project);
  expect(changes.length === 0, `real files changed before Apply (${changes.length})`, changes.slice(0, 20).join("\n"));
  if (result.status === "rejected") throw result.reason;
  return result.value;
}

function expectResult({ status, rounds, trial }, wanted, place) {
  expect(status === wanted, `${status} instead of ${wanted}`);
  expect(rounds === 0, `${rounds} rounds of repair`);
  expect(trial.place === place, `ran in the ${trial.place}`);
}

async function expectPass(developer) {
  const applied = await developer.apply();
  expect(applied.outcome === "PASS", `${applied.outcome ?? "no outcome"} after Apply`, applied.notice);
  return applied;
}

const showsBug = ({ bug }, output) => bug.prints.test(stripVTControlCharacters(output));

function firstDifference(previewed, applied) {
  const [a, b] = [previewed.split("\n"), applied.split("\n")];
  const index = [...a, undefined].findIndex((line, index) => line !== b[index]);
  return `Line ${index + 1}\npreviewed: ${a[index]}\napplied:   ${b[index]}`;
}

function expect(holds, fault, detail = "") {
  if (!holds) throw new Error(`${fault}\n${detail}`.trim());
}
