import { homedir } from "node:os";
import { within } from "../files/paths.ts";
import { workTreeOf } from "../git/repository.ts";
import { abridged, type CommandIo, runProgram } from "../programs/command.ts";
import { sendable } from "../reading/door.ts";
import { surroundingsOf } from "../reading/ignore-rules.ts";
import type { Target } from "../target.ts";
import { buildCopy } from "./copy.ts";
import { environmentFor } from "./environment.ts";
import type { Layout, Setting } from "./layout.ts";
import type { Place } from "./place.ts";
import { buildSandbox, withSecondTry } from "./sandbox.ts";
import { makeScratch } from "./scratch.ts";
import { troubleIn, type WatchLimits, watch } from "./watchdog.ts";

/** The project as it would be with some drafts applied. Commands that run on one stage see each other's writes. */
export interface Stage extends Pick<Layout, "hidden" | "read" | "whyBlind"> {
  run(command: string, io: CommandIo & WatchLimits & { env?: NodeJS.ProcessEnv }): Promise<StageResult>;
}

export interface StageResult {
  exitCode: number | null;
  durationMs: number;
  /** Its output, with keys hidden and abridged if it is long. */
  output: string;
  /** Why the command could not do its work here, where that is no fault of the drafts' that a repair could find. */
  trouble?: string;
}

export interface StageWish extends Pick<Setting, "drafts" | "signal"> {
  place: Place;
  /** The developer's own shell. */
  shell?: string;
}

/** Sets up a stage for `use`. When that ends, in whatever way, the stage's processes and files are gone. */
export async function onStage<T>(target: Target, wish: StageWish, use: (stage: Stage) => Promise<T>): Promise<T> {
  const { place, shell, drafts, signal } = wish;
  const [top, environment] = await Promise.all([topOf(target), environmentFor(target)]);
  const scratch = await makeScratch(place.kind === "sandbox");
  try {
    const setting = { target, top, drafts, signal, environment, scratch: scratch.folder };
    const layout = await (place.kind === "sandbox" ? buildSandbox(setting, place) : buildCopy(setting));

    // With no bytes to go by, this is the editor's own encoding.
    const encoding = await target.codec.encodingOf(target.root, new Uint8Array());
    const run: Stage["run"] = async (command, io) => {
      const watchdog = await watch(scratch.folder, io);
      const env = { ...io.env, ...environment, ...scratch.mark };
      const stop = AbortSignal.any([io.signal, watchdog.signal]);
      const attempt = async () =>
        runProgram(await layout.invocation(command, shell), env, { ...io, signal: stop, encoding });
      const ran = await withSecondTry(attempt, ({ output }) => output).finally(watchdog.end);
      io.signal.throwIfAborted();
      const output = abridged(await sendable(target, layout.asInProject(ran.output)));
      const trouble = ran.stopped ? String(watchdog.signal.reason) : troubleIn(ran, place);
      return { exitCode: ran.exitCode, durationMs: ran.durationMs, output, ...(trouble && { trouble }) };
    };
    return await use({ ...layout, run });
  } finally {
    await scratch.remove();
  }
}

/** A check in one package of a repository can need all of it. A repository of the whole home folder does not count. */
async function topOf(target: Target): Promise<string> {
  const [workTree, { prefix }] = await Promise.all([workTreeOf(target.root), surroundingsOf(target)]);
  return workTree && prefix && within(workTree, homedir()) === undefined ? workTree : target.root;
}
