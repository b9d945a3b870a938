import { limits } from "../../limits.ts";
import type { EventOf } from "../../task/events.ts";
import { requireSize } from "../../task/refusal.ts";
import type { Task } from "../../task/state.ts";
import { builtInEnvelope } from "../../tcaf/built-in.ts";
import { runEnvelope } from "../../workspace/programs/runner.ts";
import type { Ports } from "../ports.ts";

/** Made once for a task, by its first step. A runner's failure never falls back to the built-in envelope. */
export async function makeEnvelope(
  { source, request, operation, root }: Task,
  runner: Ports["runner"],
  signal: AbortSignal,
): Promise<EventOf<"enveloped">> {
  if (source !== "runner") return { type: "enveloped", source, text: builtInEnvelope(request) };
  const command = await runner();
  if (!command) throw new Error("The TCAF runner is no longer on PATH, and taskContract.runner.command is not set.");
  const text = await runEnvelope(command, { operation, target: root, request }, signal);
  requireSize(text, limits.envelopeBytes, "An envelope");
  return { type: "enveloped", source, text };
}
