import { setTimeout as sleep } from "node:timers/promises";
import { sendable } from "../reading/door.ts";
import type { Target } from "../target.ts";
import { describeBranch } from "./base.ts";
import { type Change, readableOf } from "./changes.ts";
import { type History, historyOf } from "./history.ts";
import { workIn } from "./status.ts";

const FILES = 15;
const LINE_CHARACTERS = 600;
const PATIENCE_MS = 3000;

/** At most three lines for INSPECT. Undefined where there is no repository, or git fails or is slow. */
export function gitOverview(target: Target): Promise<string | undefined> {
  const overview = overviewOf(target, AbortSignal.timeout(PATIENCE_MS)).catch(() => undefined);
  return Promise.race([overview, sleep(PATIENCE_MS, undefined, { ref: false })]);
}

async function overviewOf(target: Target, signal: AbortSignal): Promise<string | undefined> {
  const history = await historyOf(target, signal);
  if (!history) return undefined;
  const { base, committed, uncommitted } = await workIn(history);
  const lines = [
    describeBranch(history, base),
    await filesLine(history, "Changed on this branch", committed),
    await filesLine(history, "Uncommitted", uncommitted),
  ];
  return sendable(target, lines.filter(Boolean).join("\n"));
}

async function filesLine(history: History, title: string, all: Change[]): Promise<string> {
  const changes = await readableOf(history, all);
  if (!changes.length) return "";
  const names: string[] = [];
  for (const { path, before, after } of changes) {
    if (names.length === FILES || names.join(", ").length > LINE_CHARACTERS) break;
    names.push(path + (before ? (after ? "" : " (deleted)") : " (new)"));
  }
  const more = changes.length - names.length;
  return `${title}: ${names.join(", ")}${more ? ` and ${more} more` : ""}`;
}
