import type { HostTool } from "../../agent/agent.ts";
import { offers, type ToolPolicy } from "../../agent/policy.ts";
import { readGitTool } from "../../model/tools/git.ts";
import { readTools } from "../../model/tools/read.ts";
import { agreeTo, hasAgreedTo, storeFor } from "../../store/tasks.ts";
import type { Step } from "../../task/state.ts";
import { workTreeOf } from "../../workspace/git/repository.ts";
import { runCommandsTool } from "../finish/checks.ts";
import { asModelSees } from "../open/disk.ts";
import type { OpenTask } from "../open/open-task.ts";
import type { Ports } from "../ports.ts";
import { placeFor } from "../rehearsal/places.ts";
import { type TryCommand, tryCommandTool } from "../rehearsal/trying.ts";
import type { Ask } from "./progress.ts";

interface Equipping {
  step: Step;
  policy: ToolPolicy;
  /** The most that one call may give. */
  callCharacters: number;
  ask: Ask;
  tryCommand?: TryCommand;
}

/** A step's tools, apart from those that end it. */
export async function toolsFor(
  open: OpenTask,
  ports: Ports,
  { step, policy, callCharacters, ask, tryCommand }: Equipping,
): Promise<HostTool[]> {
  const { live } = open;
  const { target } = asModelSees(open);
  const store = storeFor(ports.storage, open.task.root);
  const isInspecting = step.kind === "INSPECT";
  const hasRepository = (await workTreeOf(target.root)) !== undefined;
  let asking: Promise<boolean> | undefined;

  function onIgnored(path: string): void {
    live.unread = [...new Set([...(live.unread ?? []), path])].slice(-20);
  }
  async function askForDependencies(input: string, signal: AbortSignal): Promise<boolean> {
    if (hasAgreedTo(store, "dependencies")) return true;
    if (live.declinedDependencies) return false;
    const isAgreed = await ask({ kind: "dependencies", title: "Let the model read dependencies", input }, signal);
    if (isAgreed) await agreeTo(store, "dependencies");
    live.declinedDependencies = !isAgreed && !signal.aborted;
    return isAgreed;
  }
  return [
    ...readTools(target, {
      callCharacters,
      onIgnored,
      usesOf: isInspecting ? ports.editor.usesOf : undefined,
      mayReadDependencies: (...question) => (asking ??= askForDependencies(...question)),
    }),
    ...(hasRepository ? [readGitTool(target, { callCharacters })] : []),
    ...(tryCommand ? [tryCommandTool(tryCommand, (await placeFor(open, ports, false)).kind)] : []),
    ...(!isInspecting && offers(policy, "run_commands") ? runCommandsTool(open, ports, ask) : []),
  ];
}
