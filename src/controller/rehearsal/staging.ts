import { isOutdated } from "../../task/drafts.ts";
import type { Draft } from "../../task/state.ts";
import { lastChars } from "../../text/cutting.ts";
import { plainOutput } from "../../workspace/programs/command.ts";
import type { CopyProgress } from "../../workspace/rehearsal/layout.ts";
import type { Place } from "../../workspace/rehearsal/place.ts";
import { onStage, type Stage, type StageWish } from "../../workspace/rehearsal/stage.ts";
import type { Stream } from "../live.ts";
import type { OpenTask } from "../open/open-task.ts";
import type { Ports } from "../ports.ts";

// Puts a task's drafts on a stage, and shows what runs there.

const SHOWN_CHARACTERS = 8000;

export interface Staging extends Pick<StageWish, "onChanged"> {
  place: Place;
  drafts: Draft[];
  commands: string[];
  signal: AbortSignal;
  /** Where the running command is shown. */
  stream: Stream;
}

export interface TaskStage extends Omit<Stage, "run"> {
  run(command: string, options: { ms: number; isCheck: boolean; isWithoutDrafts?: boolean }): ReturnType<Stage["run"]>;
}

/** A generated file is there as its `preview`, if it has one. An outdated draft is left out, as it is for the model. */
export async function withDrafts<T>(
  open: OpenTask,
  ports: Ports,
  { drafts, stream, ...staging }: Staging,
  use: (stage: TaskStage) => Promise<T>,
): Promise<T> {
  const { live, contents, disk } = open;
  const { signal } = staging;
  const files = new Map<string, { bytes: Uint8Array; mode?: number } | null>();
  for (const { path, origin, proposal } of drafts.filter((draft) => !isOutdated(disk, draft))) {
    if (proposal.command && !proposal.preview) continue;
    const bytes = await contents.bytes(proposal.preview ?? proposal.after);
    files.set(path, bytes && { bytes, mode: origin.from?.mode ?? origin.mode });
  }

  async function run(stage: Stage, ...[command, { ms, isCheck, isWithoutDrafts }]: Parameters<TaskStage["run"]>) {
    const shown = { text: command, isWithoutDrafts, output: "", since: Date.now() };
    let raw = "";
    function onOutput(text: string): void {
      raw = lastChars(raw + text, SHOWN_CHARACTERS);
      shown.output = plainOutput(raw);
      open.publish();
    }
    stream.command = shown;
    open.publish();
    try {
      // As for real, a check gets CI and a generator does not.
      return await stage.run(command, {
        signal,
        ms,
        onOutput,
        readsTests: isCheck,
        env: isCheck ? { CI: "true" } : {},
      });
    } finally {
      stream.command = undefined;
    }
  }
  function onChanged(paths: string[]): void {
    live.changedInRehearsal = [...new Set([...(live.changedInRehearsal ?? []), ...paths])];
    open.publish();
    staging.onChanged?.(paths);
  }
  const { onProgress, end } = showingProgress(open);
  const wish = { ...staging, drafts: files, shell: ports.rehearsalSettings().shell, onProgress, onChanged };
  return onStage(open.target, wish, (stage) => {
    end();
    return use({ ...stage, run: (...given) => run(stage, ...given) });
  }).finally(end);
}

function showingProgress(open: OpenTask) {
  let shown: CopyProgress | undefined;
  function onProgress(progress?: CopyProgress): void {
    if (progress || open.live.copying === shown) open.live.copying = progress;
    shown = progress;
    open.publish();
  }
  return { onProgress, end: () => shown && onProgress() };
}
