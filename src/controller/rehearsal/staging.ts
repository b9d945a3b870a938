import { existsSync } from "node:fs";
import { isOutdated } from "../../task/drafts.ts";
import { refuse } from "../../task/refusal.ts";
import type { Draft } from "../../task/state.ts";
import { plainOutput } from "../../workspace/programs/command.ts";
import { findPlace, type Place } from "../../workspace/rehearsal/place.ts";
import { onStage, type Stage } from "../../workspace/rehearsal/stage.ts";
import type { OpenTask } from "../open/open-task.ts";
import type { Ports, RehearsalSettings } from "../ports.ts";

// Puts a task's drafts on a stage, and shows what runs there.

const SHOWN_CHARACTERS = 8000;

export function requireRehearsals(ports: Ports): RehearsalSettings {
  const settings = ports.rehearsalSettings();
  return settings.mode === "off" ? refuse('Rehearsals are off. Set taskContract.rehearsal.mode to "auto".') : settings;
}

const BY_SETTING: Place = { kind: "copy", why: 'The setting taskContract.rehearsal.mode is "copy".' };

/** Where a rehearsal would run. Before one `starts`, the sandbox is looked for again, as it may have been installed or removed. */
export async function placeFor({ task, live }: OpenTask, ports: Ports, starts = true): Promise<Place> {
  const { mode, network } = requireRehearsals(ports);
  const known = live.place === BY_SETTING ? undefined : live.place;
  const holds = known && (!starts || (known.kind === "sandbox" && existsSync(known.bwrap)));
  const place =
    mode === "copy" ? BY_SETTING : holds ? known : await findPlace(task.root, { network, storage: ports.storage });
  live.place = place.kind === "sandbox" ? { ...place, network } : place;
  return live.place;
}

interface Staging {
  place: Place;
  drafts: Draft[];
  signal: AbortSignal;
}

export interface TaskStage extends Omit<Stage, "run"> {
  run(command: string, options: { ms: number; isCheck: boolean; isWithoutDrafts?: boolean }): ReturnType<Stage["run"]>;
}

/** A generated file is there as its `preview`, if it has one. An outdated draft is left out, as it is for the model. */
export async function withDrafts<T>(
  open: OpenTask,
  ports: Ports,
  { place, drafts, signal }: Staging,
  use: (stage: TaskStage) => Promise<T>,
): Promise<T> {
  const { live, contents, disk } = open;
  const files = new Map<string, { bytes: Uint8Array; mode?: number } | null>();
  for (const { path, origin, proposal } of drafts.filter((draft) => !isOutdated(disk, draft))) {
    if (proposal.command && !proposal.preview) continue;
    const bytes = await contents.bytes(proposal.preview ?? proposal.after);
    files.set(path, bytes && { bytes, mode: origin.from?.mode ?? origin.mode });
  }

  async function run(stage: Stage, ...[command, { ms, isCheck, isWithoutDrafts }]: Parameters<TaskStage["run"]>) {
    const shown = { command, isWithoutDrafts, output: "", since: Date.now() };
    let raw = "";
    function onOutput(text: string): void {
      raw = (raw + text).slice(-SHOWN_CHARACTERS);
      shown.output = plainOutput(raw);
      open.publish();
    }
    live.rehearsing = shown;
    open.publish();
    try {
      // As for real, a check gets CI and a generator does not.
      return await stage.run(command, { signal, ms, onOutput, env: isCheck ? { CI: "true" } : {} });
    } finally {
      if (live.rehearsing === shown) live.rehearsing = undefined;
    }
  }
  const wish = { place, drafts: files, signal, shell: ports.rehearsalSettings().shell };
  return onStage(open.target, wish, (stage) => use({ ...stage, run: (...given) => run(stage, ...given) }));
}
