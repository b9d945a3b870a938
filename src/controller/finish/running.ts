import { messageOf } from "../../errors.ts";
import type { ReadOnlyTask } from "../../project/disk.ts";
import type { TestRun } from "../../runners/test-run.ts";
import { changedSince } from "../../workspace/git/changes.ts";
import { survey } from "../../workspace/git/survey.ts";
import { abridged } from "../../workspace/programs/command.ts";
import { sendable } from "../../workspace/reading/door.ts";
import { lookForSecrets } from "../../workspace/reading/secrets.ts";
import { withSendableNames } from "../../workspace/reading/test-names.ts";
import type { Ports } from "../ports.ts";

/** Runs a check or a generator in a terminal, and finds what changed meanwhile. It never rejects. */
export async function runInProject(
  { target }: ReadOnlyTask,
  ports: Ports,
  command: string,
  signal: AbortSignal,
  env?: NodeJS.ProcessEnv,
  readsTests?: boolean,
) {
  // The command may print a secret file and then remove it.
  const [before] = await Promise.all([survey(target).catch(ports.log), lookForSecrets(target).catch(ports.log)]);
  const ran = await ports.editor
    .runCheck(command, target.root, { signal, env, readsTests, onOutput() {} })
    .catch((error) => ({ exitCode: null, durationMs: 0, output: messageOf(error), stopped: false, saved: [] }));
  const changes = (before && !ran.stopped && (await changedSince(target, before).catch(ports.log))) || [];
  // It may also have made one, and its output goes to the record and the model.
  const output = await lookForSecrets(target)
    .then(() => sendable(target, ran.output))
    .then(abridged, messageOf);
  const read = "tests" in ran ? ran.tests : undefined;
  const tests = read && ((await withSendableNames(target, read).catch(ports.log)) || withoutNames(read));
  return { ...ran, changes, output, tests };
}

const withoutNames = (tests: TestRun): TestRun => ({
  ...tests,
  names: { passed: [], failed: [], skipped: [] },
  notLoaded: [],
});
