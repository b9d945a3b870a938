import { mkdtemp } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import type { TestRun } from "../../runners/test-run.ts";
import { firstChars } from "../../text/cutting.ts";
import { within } from "../files/paths.ts";
import { workTreeOf } from "../git/repository.ts";
import { abridged, type CommandIo, type CommandResult, runProgram } from "../programs/command.ts";
import { type OutputFilter, readingTests } from "../programs/test-reports/reading.ts";
import { sendable } from "../reading/door.ts";
import { surroundingsOf } from "../reading/ignore-rules.ts";
import { lookForSecrets } from "../reading/secrets.ts";
import { withSendableNames } from "../reading/test-names.ts";
import type { Target } from "../target.ts";
import { buildCopy } from "./copy/copy.ts";
import { environmentFor } from "./environment.ts";
import { commonSigns, type Sign } from "./faults.ts";
import type { Layout, Setting } from "./layout.ts";
import type { Place } from "./place.ts";
import { buildSandbox } from "./sandbox/sandbox.ts";
import { makeScratch } from "./scratch.ts";
import { type WatchLimits, watch } from "./watchdog.ts";

/** The project as it would be with some drafts applied. Commands that run on one stage see each other's writes. */
export interface Stage extends Pick<Layout, "hidden" | "read" | "whyBlind"> {
  run(
    command: string,
    io: CommandIo & WatchLimits & { env?: NodeJS.ProcessEnv; readsTests?: boolean },
  ): Promise<StageResult>;
}

export interface StageResult {
  exitCode: number | null;
  durationMs: number;
  /** Its output, with keys hidden and abridged if it is long. */
  output: string;
  /** What suggests that the place is at fault, the likeliest first. */
  signs: Sign[];
  tests?: TestRun;
}

export interface StageWish extends Pick<Setting, "drafts" | "signal" | "onProgress"> {
  place: Place;
  commands?: string[];
  /** The developer's own shell. */
  shell?: string;
  /** Gets the real files that changed while the commands ran, where the system cannot refuse that. */
  onChanged?(paths: string[]): void;
}

/** The sandbox or the guard of a copy failed before the command ran. */
const DID_NOT_START = /^(?:bwrap|mount|sandbox-exec): |^landlock-run: (?!partial)/;
/** The start failed because a socket or a folder in its arguments no longer exists. */
const IS_PASSING = /^bwrap: Can't |^landlock-run: cannot open rule path/;

/** Sets up a stage for `use`. When that ends, in whatever way, the stage's processes and secret files are gone. */
export async function onStage<T>(target: Target, wish: StageWish, use: (stage: Stage) => Promise<T>): Promise<T> {
  const { place, shell } = wish;
  const setting = await settingFor(target, wish);
  const scratch = await makeScratch(place.kind === "sandbox");
  let layout: Layout | undefined;
  try {
    const built = await (place.kind === "sandbox"
      ? buildSandbox(setting, place, scratch)
      : buildCopy(setting, place, scratch));
    layout = built;
    // Here a command could print a real secret file and then remove it.
    if (place.kind === "copy" && !place.guard) await lookForSecrets(target, built.secretFiles);
    // With no bytes to go by, this is the editor's own encoding.
    const encoding = await target.codec.encodingOf(target.root, new Uint8Array());

    const run: Stage["run"] = async (command, io) => {
      const watchdog = await watch(built.disk, scratch.mark, io);
      const signal = AbortSignal.any([io.signal, watchdog.signal]);
      async function attempt(triesLeft: number): Promise<CommandResult> {
        const folder = io.readsTests ? await mkdtemp(join(scratch.folder, "tests-")) : undefined;
        const invocation = await built.invocation(command, shell, folder);
        const env = { ...io.env, ...invocation.env, ...scratch.mark };
        const start = (variables?: Record<string, string>, filter?: OutputFilter) =>
          runProgram({ ...invocation, env: {} }, { ...env, ...variables }, { ...io, signal, encoding, filter });
        const reading = { command, root: target.root, env, seenAs: built.sharedAs, drafts: wish.drafts };
        const ran = await (folder ? readingTests({ ...reading, folder }, start) : start());
        return triesLeft && ran.exitCode !== 0 && IS_PASSING.test(ran.output) ? attempt(triesLeft - 1) : ran;
      }
      const ran = await attempt(5).finally(watchdog.end);
      io.signal.throwIfAborted();
      // A secret file may have been made while the command ran.
      await lookForSecrets(target, built.secretFiles);
      const shown = (text: string) => sendable(target, built.asInProject(text));
      const signs: Sign[] = ran.stopped
        ? [watchdog.signal.reason]
        : DID_NOT_START.test(ran.output)
          ? [didNotStart(place, ran.output)]
          : [...(await built.signsIn(ran, command)), ...commonSigns(ran)];
      return {
        exitCode: ran.exitCode,
        durationMs: ran.durationMs,
        output: abridged(await shown(ran.output)),
        signs: await Promise.all(signs.map(async (sign) => ({ ...sign, text: await shown(sign.text) }))),
        ...(ran.tests && { tests: await withSendableNames(target, ran.tests, built.asInProject) }),
      };
    };
    return await use({ ...built, run });
  } finally {
    await scratch.remove();
    const changed = await layout?.close();
    if (changed?.length) wish.onChanged?.(changed);
  }
}

const didNotStart = ({ kind }: Place, output: string): Sign => ({
  cause: "start",
  text: `The ${kind === "sandbox" ? kind : "guard of the copy"} did not start (${firstChars(output.split("\n", 1)[0] ?? "", 200)}).`,
  cure: kind === "sandbox" ? "copy" : undefined,
  isOfPlace: true,
});

export async function settingFor(target: Target, wish: Omit<StageWish, "place">): Promise<Setting> {
  const [top, environment] = await Promise.all([topOf(target), environmentFor(target)]);
  const { drafts, commands = [], signal, onProgress } = wish;
  return { target, top, drafts, commands, environment, signal, onProgress };
}

/** A check in one package of a repository can need all of it. A repository of the whole home folder does not count. */
async function topOf(target: Target): Promise<string> {
  const [workTree, { prefix }] = await Promise.all([workTreeOf(target.root), surroundingsOf(target)]);
  return workTree && prefix && within(workTree, homedir()) === undefined ? workTree : target.root;
}
