import * as z from "zod";
import type { HostTool } from "../../agent/agent.ts";
import { checksOf } from "../../task/progress.ts";
import { inForce } from "../../task/state.ts";
import type { Evidence } from "../../task/values.ts";
import type { StepRequest } from "../request.ts";

/** Under AGENT_RUN the model may ask for the approved commands. Each still waits for a click. */
export function runCommandsTool({ project: { task, disk }, help }: StepRequest): HostTool[] {
  const choices = checksOf(task, disk).flatMap(({ command }) => command ?? []);
  if (inForce(task)?.checkMode !== "AGENT_RUN" || !choices.length) return [];
  const input = z.object({ commands: z.array(z.enum(choices)).min(1) });
  const tool: HostTool = {
    name: "run_commands",
    description: "Ask the developer to run approved checks, exactly as written.",
    inputSchema: z.toJSONSchema(input),
    describe: () => "Ask to run a check",
    async run(raw, signal) {
      const asked = input.safeParse(raw).data?.commands;
      if (!asked) throw new Error(`Only these commands are approved, exactly as written:\n${choices.join("\n")}`);
      const results = await help.runChecks(asked, signal);
      if (!results) return "The developer declined to run them.";
      const report = ({ command, exitCode, output }: Evidence) => `$ ${command}\nexit code ${exitCode}\n${output}`;
      return results.map(report).join("\n\n") || "The checks were stopped.";
    },
  };
  return [tool];
}
