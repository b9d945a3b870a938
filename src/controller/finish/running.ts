import { keysIn, redactor } from "../../agent/redact.ts";
import { messageOf } from "../../errors.ts";
import { changedSince } from "../../workspace/git/changes.ts";
import { survey } from "../../workspace/git/survey.ts";
import { abridged } from "../../workspace/programs/command.ts";
import { sendable } from "../../workspace/reading/door.ts";
import type { ReadOnlyTask } from "../open/disk.ts";
import type { Ports } from "../ports.ts";

/** Runs a check or a generator in a terminal, and finds what changed meanwhile. It never rejects. */
export async function runInProject(
  { target }: ReadOnlyTask,
  ports: Ports,
  command: string,
  signal: AbortSignal,
  env?: NodeJS.ProcessEnv,
) {
  const before = await survey(target).catch(ports.log);
  const ran = await ports.editor
    .runCheck(command, target.root, { signal, env, onOutput() {} })
    .catch((error) => ({ exitCode: null, durationMs: 0, output: messageOf(error), stopped: false, saved: [] }));
  const changes = (before && !ran.stopped && (await changedSince(target, before).catch(ports.log))) || [];
  // A command inherits the variables that may hold an API key, and its output goes to the record and the model.
  const redact = redactor([...(await target.ownKeys().catch(() => [])), ...keysIn(process.env)]);
  const output = await sendable(target, redact(ran.output)).then(abridged, messageOf);
  return { ...ran, changes, output };
}
