import { canBeBroken, type DraftPart, mixOf, mixWithBroken, partsOfDrafts } from "../../project/mixes.ts";
import { refuse } from "../../task/refusal.ts";
import { changedSinceTrial, openTrial } from "../../task/rehearsal.ts";
import type { Draft } from "../../task/state.ts";
import type { Proof } from "../../task/values.ts";
import type { Role } from "../../text/roles.ts";
import type { OpenTask } from "../open/open-task.ts";
import type { Ports } from "../ports.ts";
import { type Bench, type Outcome, runMix } from "../rehearsal/experiment.ts";
import { placeFor, requireRehearsals, startsExperiments } from "../rehearsal/places.ts";
import { checksWithoutDrafts } from "./baseline.ts";
import { jobStart, runJob } from "./run-job.ts";

/** Finds out what the checks would notice, by running them on parts of the drafts. It costs no request. */
export async function startExperiments(open: OpenTask, ports: Ports, isClicked: boolean): Promise<void> {
  const trial = openTrial(open.task) ?? refuse("No rehearsal has passed.");
  const ms = requireRehearsals(ports).proofSeconds * 1000;
  await runJob(open, [jobStart({ kind: "experiments" })], async ({ signal: stopped, stream, record }) => {
    const place = await placeFor(open, ports, false);
    if (!isClicked && !startsExperiments(open, ports, place)) return () => [];
    const signal = AbortSignal.any([stopped, AbortSignal.timeout(ms)]);
    const proof: Proof = { unloaded: [], unnoticed: [], noticed: 0, left: 0, unclear: 0 };
    const told = (isOver: boolean) =>
      ({ type: "experimented", trial: trial.job, proof: structuredClone(proof), isOver }) as const;
    const experiments = await planned(open, ports, { place, trial, signal, stream }, proof);
    proof.left = experiments.length;
    for (const experiment of experiments) {
      await record(told(false));
      const isMade = await experiment().then(
        () => true,
        (error) => (signal.aborted ? false : Promise.reject(error)),
      );
      if (changedSinceTrial(open.task, open.disk, trial)) return () => [];
      if (!isMade) break;
      proof.left--;
      // The others would only show again that the checks do not see the drafts.
      if (trial.blind && !proof.seesDrafts && proof.left === experiments.length - 1) break;
    }
    return () => [told(true)];
  });
}

/** The experiments that can say something about these drafts, in order. Each writes what it finds into `proof`. */
async function planned(open: OpenTask, ports: Ports, bench: Bench, proof: Proof): Promise<(() => Promise<void>)[]> {
  const project = { task: open.task, disk: open.disk, target: open.target, contents: open.contents };
  const parts = await partsOfDrafts(project);
  const having = (...roles: Role[]) => parts.filter(({ role }) => roles.includes(role));
  const without = (left: DraftPart[]) =>
    mixOf(
      project,
      parts,
      parts.filter((part) => !left.includes(part)),
    );
  const [source, tests] = [having("source"), having("test", "test settings")];
  const sourceFiles = [...new Set(source.map(({ draft }) => draft.path))];
  const loaded = new Set<string>();
  const old = [...((await open.live.baseline?.results.catch(() => undefined))?.values() ?? [])];

  /** A flaky test makes any experiment lie, so a result that will be shown must come out the same twice. */
  async function run(mix: Draft[], isShown: (result: string) => boolean, testsOnly?: string[]): Promise<Outcome> {
    const first = await runMix(open, ports, bench, mix, testsOnly);
    const second = first && isShown(first.result) ? await runMix(open, ports, bench, mix, testsOnly) : first;
    if (first && first.result === second?.result) return first;
    proof.unclear++;
    return undefined;
  }
  const isPassing = (result: string) => result === "passes";

  async function withoutChange(): Promise<void> {
    const outcome = await run(
      await without(having("source", "comment")),
      (result) => result !== "hangs",
      bench.trial.commands,
    );
    if (outcome?.result === "hangs") proof.unclear++;
    if (!outcome || outcome.result === "hangs") return;
    const known = new Set(old.flatMap(({ tests }) => Object.values(tests?.names ?? {}).flat()));
    const isNamed =
      old.length > 0 &&
      old.every(({ tests }) => !tests || (tests.isComplete && tests.names.passed.length === tests.passed));
    proof.withoutChange = { ...outcome, isNew: isNamed && !outcome.failures.some((name) => known.has(name)) };
    if (outcome.result !== "passes" && sourceFiles.length === 1) loaded.add(sourceFiles[0] ?? "");
  }

  async function withOldTests(): Promise<void> {
    const outcome = await run(await without(tests), (result) => result !== "passes", checksWithoutDrafts(open));
    if (!outcome || outcome.result === "hangs") return;
    // A test that fails in the project as it is expects nothing that this change has taken away.
    const failedBefore = new Set(old.flatMap(({ tests }) => tests?.names.failed ?? []));
    const failures = outcome.failures.filter((name) => !failedBefore.has(name));
    const wasSound = old.length > 0 && old.every(({ exitCode }) => exitCode === 0);
    if (outcome.result === "passes" || failures.length || (wasSound && !outcome.failures.length))
      proof.withOldTests = { result: outcome.result, failures };
  }

  const unloadable = (path: string) => async () => {
    const outcome = loaded.has(path) ? undefined : await run(await mixWithBroken(project, path), isPassing);
    if (outcome?.result === "passes") proof.unloaded.push(path);
    else if (outcome) proof.seesDrafts = true;
  };

  const takenOut = (part: DraftPart) => async () => {
    if (part.holdsTests) return void proof.unclear++;
    // With one hunk in all, the first experiment has tried just this.
    const isKnown = source.length === 1 && proof.withoutChange && proof.withoutChange.result !== "passes";
    const outcome = isKnown ? proof.withoutChange : await run(await without([part]), isPassing);
    if (outcome?.result === "passes") proof.unnoticed.push({ path: part.draft.path, line: part.line });
    else if (outcome) proof.noticed++;
  };

  const breakable = sourceFiles.filter(
    (path) => canBeBroken(path) && source.some(({ draft }) => draft.path === path && draft.proposal.after),
  );
  const loading = breakable.map(unloadable);
  return [
    ...(bench.trial.blind ? loading.splice(0, 1) : []),
    ...(source.length && having("test").length ? [withoutChange] : []),
    ...(source.length && tests.length && checksWithoutDrafts(open).length ? [withOldTests] : []),
    ...loading,
    ...source.filter(({ hunks }) => hunks.length).map(takenOut),
  ];
}
