import * as z from "zod";
import type { HostTool } from "../../agent/agent.ts";
import { markOutputs, outputsOf } from "../../store/outputs.ts";
import { storeFor } from "../../store/tasks.ts";
import type { Evidence } from "../../task/events.ts";
import type { IntentOf } from "../../task/intents.ts";
import { CHANGING, type Check, checksOf } from "../../task/progress.ts";
import { refuse } from "../../task/refusal.ts";
import { hashesOn, inForce } from "../../task/state.ts";
import { watchTracked } from "../../workspace/git/watching.ts";
import { basisOf } from "../open/disk.ts";
import type { OpenTask } from "../open/open-task.ts";
import type { Ports } from "../ports.ts";
import type { Ask } from "../steps/progress.ts";
import { runInProject } from "./running.ts";

type Command = Check & { command: string };

const isCommand = (check: Check): check is Command => check.command !== undefined;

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
      if (!(await ask({ kind: "call", title: "Run checks", input: shown }, signal)))
        return "The developer declined to run them.";
      const results: Evidence[] = [];
      for (const { text } of checks) {
        let started: Awaited<ReturnType<typeof startCheck>> | undefined;
        await open.later(async () => {
          if (!signal.aborted && open.task.runningCheck === undefined)
            started = await startCheck(open, ports, text, "agent");
        });
        const evidence = await started?.evidence;
        if (!evidence) break;
        results.push(evidence);
      }
      const report = ({ command, exitCode, output }: Evidence) => `$ ${command}\nexit code ${exitCode}\n${output}`;
      return results.map(report).join("\n\n") || "The checks were stopped.";
    },
  };
  return [tool];
}

/** Records in the queue that a check has started, and runs it outside. One that is stopped gives no evidence. */
export async function startCheck(open: OpenTask, ports: Ports, check: string, how: "run" | "agent") {
  const { command = "" } = checksOf(open.task, open.disk).find(({ text }) => text === check) ?? {};
  await open.record([{ type: "checkStarted", check }]);
  const hashes = hashesOn(open.task, open.disk);
  const signal = open.signalWhile((task) => task.runningCheck === check);

  async function run(): Promise<Evidence | undefined> {
    const own = Object.keys(hashes);
    const endWatch = await watchTracked(open.target, own).catch(ports.log);
    // With CI set, a test runner that would watch runs once. A generator gets none: package managers would freeze their lock file.
    const { stopped, saved = [], changes, ...ran } = await runInProject(open, ports, command, signal, { CI: "true" });
    // The watch ends after the survey, so that no change falls between the two.
    const basis = stopped ? undefined : await basisOf(open, ports.log);
    const changed = await endWatch?.(changes).catch(ports.log);
    const survey = changed ? basis?.survey : "";
    const tracked = new Set(changed);
    const outputs = changes.map(({ path }) => path).filter((path) => !tracked.has(path));
    for (const path of [...tracked, ...outputs])
      if (own.includes(path) || saved.includes(path)) hashes[path] = CHANGING;
    const changedInRun = [...tracked].filter((path) => !Object.hasOwn(hashes, path));
    const marked = await outputsOf(storeFor(ports.storage, open.task.root), command);
    const files = { outputs, changedInRun, markedOutputs: marked.filter((path) => changedInRun.includes(path)) };
    let evidence: Evidence | undefined;
    await open.later(async () => {
      if (signal.aborted) return;
      for (const [path, hash] of open.disk.files) if (hash !== hashes[path]) hashes[path] = CHANGING;
      if (!stopped) evidence = { check, command, how, passed: ran.exitCode === 0, hashes, survey, ...ran, ...files };
      await open.note([{ type: "checkEnded", evidence }]);
    });
    return evidence;
  }
  return { evidence: run() };
}

/** The mark holds for the last result, and for every later run of the same command in this folder. */
export async function markCheckOutputs(open: OpenTask, ports: Ports, { index, isOutput }: IntentOf<"markOutputs">) {
  const { check, command, changedInRun = [] } = checksOf(open.task, open.disk)[index]?.evidence ?? {};
  if (!check || !command || !changedInRun.length) refuse("No tracked file changed while that check ran.");
  await markOutputs(storeFor(ports.storage, open.task.root), command, changedInRun, isOutput);
  await open.record([{ type: "outputsMarked", check, paths: isOutput ? changedInRun : [] }]);
}
