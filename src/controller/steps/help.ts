import type { ToolPolicy } from "../../agent/policy.ts";
import type { Help } from "../../model/request.ts";
import { agreeTo, hasAgreedTo, storeFor } from "../../store/tasks.ts";
import { openJob } from "../../task/jobs.ts";
import { checksOf } from "../../task/progress.ts";
import type { Evidence } from "../../task/values.ts";
import { startCheck } from "../jobs/check.ts";
import type { RunningJob, Started } from "../jobs/run-job.ts";
import type { OpenTask } from "../open/open-task.ts";
import type { Ports } from "../ports.ts";
import { placeFor } from "../rehearsal/places.ts";
import { commandTrier, mayTry } from "../rehearsal/trying.ts";

/** What a session can have done for it, and the questions that the developer is asked on the way. */
export async function helpFor(open: OpenTask, ports: Ports, job: RunningJob, policy: ToolPolicy): Promise<Help> {
  const { live } = open;
  const store = storeFor(ports.storage, open.task.root);
  return {
    usesOf: ports.editor.usesOf,
    trying: mayTry(open.task, ports, policy)
      ? { place: (await placeFor(open, ports, false)).kind, run: commandTrier(open, ports, job) }
      : undefined,
    onIgnored(path) {
      live.unread = [...new Set([...(live.unread ?? []), path])].slice(-20);
    },
    mayCall: async ({ server, tool, input }) =>
      Boolean(await job.ask({ kind: "call", title: `Call ${tool} on the MCP server ${server}`, input })),
    async mayReadDependencies(input, signal) {
      if (hasAgreedTo(store, "dependencies")) return true;
      if (live.declinedDependencies) return false;
      const consent = await job.ask({ kind: "dependencies", title: "Let the model read dependencies", input }, signal);
      if (consent) await agreeTo(store, "dependencies");
      live.declinedDependencies = !consent && !signal.aborted;
      return Boolean(consent);
    },
    async runChecks(commands, signal) {
      const checks = checksOf(open.task, open.disk).filter(({ command = "" }) => commands.includes(command));
      const input = checks.map(({ command }) => command).join("\n");
      if (!(await job.ask({ kind: "call", title: "Run checks", input }, signal))) return undefined;
      const results: Evidence[] = [];
      for (const { text } of checks) {
        const { length } = open.task.evidence;
        let started: Started | undefined;
        await open.later(async () => {
          if (!signal.aborted && !openJob(open.task, "check")) started = await startCheck(open, ports, text, "agent");
        });
        await started?.done;
        const evidence = open.task.evidence[length];
        if (!evidence) break;
        results.push(evidence);
      }
      return results;
    },
  };
}
