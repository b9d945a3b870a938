import * as z from "zod";
import type { HostTool } from "../../agent/agent.ts";
import { checksToRun } from "../../task/decide.ts";
import type { Evidence, TaskEvent } from "../../task/events.ts";
import { CHANGING, type Check, checksOf } from "../../task/progress.ts";
import { refuse } from "../../task/refusal.ts";
import { hashesOn, inForce } from "../../task/state.ts";
import { basisOf } from "../open/disk.ts";
import type { OpenTask } from "../open/open-task.ts";
import type { Ports } from "../ports.ts";
import type { Ask } from "../steps/progress.ts";
import { runInProject } from "./running.ts";

type Command = Check & { command: string };

const isCommand = (check: Check): check is Command => check.command !== undefined;

/** One check, or all in order. Prose is never run. */
export async function runChecks(open: OpenTask, ports: Ports, index?: number): Promise<void> {
  const commands = checksToRun(open.task, open.disk)
    .filter((_, i) => index === undefined || i === index)
    .filter(isCommand);
  if (!commands.length) refuse("There is no command to run. Report the result yourself, or give the check a command.");
  await begin(open, ports, commands, "run");
}

/** Under AGENT_RUN the model may ask for the approved commands. Each still waits for a click. */
export function runCommandsTool(open: OpenTask, ports: Ports, ask: Ask): HostTool[] {
  const approved = checksOf(open.task, open.disk).filter(isCommand);
  if (inForce(open.task)?.checkMode !== "AGENT_RUN" || !approved.length) return [];
  const choices = approved.map((check) => check.command);
  const input = z.object({ commands: z.array(z.enum(choices)).min(1) });
  const tool: HostTool = {
    name: "run_commands",
    description: "Ask the developer to run approved checks, exactly as written.",
    inputSchema: z.toJSONSchema(input),
    describe: () => "Ask to run a check",
    async run(raw, signal) {
      const asked = input.safeParse(raw).data?.commands;
      if (!asked) throw new Error(`Only these commands are approved, exactly as written:\n${choices.join("\n")}`);
      const checks = approved.filter((check) => asked.includes(check.command));
      const shown = checks.map((check) => check.command).join("\n");
      if (!(await ask("Run checks", shown, signal))) return "The developer declined to run them.";
      let results: Promise<Evidence[]> | undefined;
      await open.later(async () => {
        if (!signal.aborted && open.task.runningCheck === undefined)
          results = (await begin(open, ports, checks, "agent")).results;
      });
      const report = ({ command, exitCode, output }: Evidence) => `$ ${command}\nexit code ${exitCode}\n${output}`;
      return (await results)?.map(report).join("\n\n") || "The checks were stopped.";
    },
  };
  return [tool];
}

/**
 * Records that the first check has started, in the queue, and runs it outside. Its end starts the next in the same
 * record, so that the task never looks idle between the two.
 */
async function begin(
  open: OpenTask,
  ports: Ports,
  [check, ...rest]: Command[],
  how: "run" | "agent",
  ended: TaskEvent[] = [],
) {
  await open.record(
    check ? [...ended, { type: "checkStarted", check: check.text }] : ended,
    ended.length ? "fact" : "decision",
  );
  if (!check) return { results: Promise.resolve<Evidence[]>([]) };
  const hashes = hashesOn(open.task, open.disk);
  const signal = open.signalWhile((task) => task.runningCheck === check.text);

  async function run({ text, command }: Command): Promise<Evidence[]> {
    // With CI set, a test runner that would watch runs once. A generator gets none: package managers would freeze their lock file.
    const { stopped, saved = [], changes, ...ran } = await runInProject(open, ports, command, signal, { CI: "true" });
    if (stopped) return open.later(() => open.note(signal.aborted ? [] : [{ type: "checkEnded" }])).then(() => []);
    const { survey: after } = await basisOf(open, ports.log);
    const outputs = changes.filter(({ change, untracked }) => change === "added" || untracked).map(({ path }) => path);
    // Any other change in that time is taken for the check's own.
    for (const { path } of changes) if (saved.includes(path)) hashes[path] = CHANGING;
    const evidence: Evidence = {
      check: text,
      command,
      how,
      passed: ran.exitCode === 0,
      hashes,
      survey: after,
      ...ran,
      outputs,
    };
    let following: Promise<Evidence[]> | undefined;
    await open.later(async () => {
      if (signal.aborted) return;
      for (const [path, hash] of open.disk.files) if (hash !== hashes[path]) hashes[path] = CHANGING;
      following = (await begin(open, ports, rest, how, [{ type: "checkEnded", evidence }])).results;
    });
    return following ? [evidence, ...(await following)] : [];
  }
  return { results: run(check) };
}
