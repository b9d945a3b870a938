import type { HostTool } from "../../agent/agent.ts";
import { offers } from "../../agent/policy.ts";
import { asModelSees } from "../../project/disk.ts";
import { workTreeOf } from "../../workspace/git/repository.ts";
import type { StepRequest } from "../request.ts";
import { readGitTool } from "./git.ts";
import { readTools } from "./read.ts";
import { runCommandsTool } from "./run-commands.ts";
import { tryCommandTool } from "./try-command.ts";

/** A step's tools, apart from those that end it. `callCharacters` is the most that one call may give. */
export async function toolsFor(request: StepRequest, callCharacters: number, mayTry: boolean): Promise<HostTool[]> {
  const { step, settings, help } = request;
  const { target } = asModelSees(request.project);
  const isInspecting = step.kind === "INSPECT";
  const hasRepository = (await workTreeOf(target.root)) !== undefined;
  let asking: Promise<boolean> | undefined;
  return [
    ...readTools(target, {
      callCharacters,
      onIgnored: help.onIgnored,
      usesOf: isInspecting ? help.usesOf : undefined,
      mayReadDependencies: (...question) => (asking ??= help.mayReadDependencies(...question)),
    }),
    ...(hasRepository ? [readGitTool(target, { callCharacters })] : []),
    ...(mayTry && help.trying ? [tryCommandTool(help.trying)] : []),
    ...(!isInspecting && offers(settings.policy, "run_commands") ? runCommandsTool(request) : []),
  ];
}
