import { existsSync } from "node:fs";
import { type Agreement, agreeTo, hasAgreedTo, storeFor, withdraw } from "../../store/tasks.ts";
import { refuse } from "../../task/refusal.ts";
import { findCopy, findPlace, type Place } from "../../workspace/rehearsal/place.ts";
import { secretsOfProject } from "../../workspace/rehearsal/sandbox/sandbox.ts";
import { settingFor } from "../../workspace/rehearsal/stage.ts";
import type { RunningJob } from "../jobs/run-job.ts";
import type { OpenTask } from "../open/open-task.ts";
import type { Ports, RehearsalSettings } from "../ports.ts";

// Where a task's rehearsals run, and what the developer has allowed them there.

export function requireRehearsals(ports: Ports): RehearsalSettings {
  const settings = ports.rehearsalSettings();
  return settings.mode === "off" ? refuse('Rehearsals are off. Set taskContract.rehearsal.mode to "auto".') : settings;
}

const BY_SETTING = 'The setting taskContract.rehearsal.mode is "copy".';
const BY_CLICK = "You chose that for this folder.";
const AGREEMENTS = [
  "copy",
  "copy-instead",
  "secrets",
  "network",
  "network-setting",
  "closed",
  "experiments",
] satisfies Agreement[];

/** Where the checks would run. Before a rehearsal `starts`, the sandbox is looked for again, as it may have been installed or removed. */
export async function placeFor({ task, live }: OpenTask, ports: Ports, starts = true): Promise<Place> {
  const store = storeFor(ports.storage, task.root);
  const agreed = AGREEMENTS.filter((what) => hasAgreedTo(store, what));
  const settings = requireRehearsals(ports);
  const chosen = settings.mode === "copy" ? BY_SETTING : agreed.includes("copy-instead") && BY_CLICK;
  const known = live.place;
  const wasChosen = known?.kind === "copy" && [BY_SETTING, BY_CLICK].includes(known.why) && known.why;
  const isThere = known?.kind === "sandbox" ? existsSync(known.bubblewrap.program) : chosen && known?.guard;
  const holds = known && wasChosen === chosen && (!starts || isThere);
  const place = holds ? known : await (chosen ? findCopy(ports, chosen) : findPlace(task.root, ports));
  // A command that can reach a database must have its real settings, or it may fall back to another database.
  const network = agreed.includes("network") || (settings.network && agreed.includes("network-setting"));
  live.place = place.kind === "sandbox" ? { ...place, network, secrets: network || agreed.includes("secrets") } : place;
  live.mayUseCopy = Boolean(chosen) || agreed.includes("copy");
  live.hasOpened = agreed.some((what) => what !== "copy");
  return live.place;
}

/** Stores what a click has allowed this folder's rehearsals, or with `nothing` takes back all but the consent to a copy. */
export async function allow(open: OpenTask, ports: Ports, what: Agreement | "nothing"): Promise<void> {
  const store = storeFor(ports.storage, open.task.root);
  if (what !== "nothing") await agreeTo(store, what);
  else for (const each of AGREEMENTS.slice(1)) await withdraw(store, each);
  await placeFor(open, ports, false);
}

/** The place for a trial, once the developer has answered what it needs. Undefined if they decline a copy. */
export async function agreedPlace(open: OpenTask, ports: Ports, commands: string[], { ask, signal }: RunningJob) {
  const place = await placeFor(open, ports);
  if (place.kind === "copy") {
    if (open.live.mayUseCopy) return place;
    if (!(await ask({ kind: "copy", title: "Rehearse in a copy", input: commands.join("\n") }))) return undefined;
    await allow(open, ports, "copy");
    return place;
  }
  const isDeclined = hasAgreedTo(storeFor(ports.storage, open.task.root), "closed");
  if (place.network || isDeclined || !ports.rehearsalSettings().network) return place;
  // The setting is for all folders, so it cannot speak for this one's secrets.
  const secrets = await secretsOfProject(await settingFor(open.target, { drafts: new Map(), commands, signal }));
  if (!secrets.length) {
    open.live.place = { ...place, network: true };
    return open.live.place;
  }
  const title = "Open the network, with this project's secrets";
  const isAgreed = await ask({ kind: "network", title, input: secrets.join("\n") });
  signal.throwIfAborted();
  await allow(open, ports, isAgreed ? "network-setting" : "closed");
  return placeFor(open, ports);
}

export const isClosed = (place: Place) => place.kind === "sandbox" && !place.network;

/** Experiments run code that is broken on purpose. Where that could reach a database, they need the developer's word. */
export const startsExperiments = ({ task }: OpenTask, ports: Ports, place: Place) =>
  isClosed(place) || hasAgreedTo(storeFor(ports.storage, task.root), "experiments");
