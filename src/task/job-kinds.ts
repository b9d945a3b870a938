import * as z from "zod";

interface JobTraits {
  /** What a refusal calls it, as in "A check is still running". */
  name: string;
  /** The sidebar's title while it runs. */
  doing: string;
  /** What the developer is told after Stop, and after a reload. */
  stopped?: string;
  interrupted?: string;
  /** The developer does not wait for it, so it does not make its task busy. */
  isInBackground?: boolean;
  /** Its start and its end change nothing on screen, so they outdate no click. */
  isQuiet?: boolean;
  /** It can still write as it ends. So after Stop it stays open, until it reports back. */
  windsDown?: boolean;
  /** It runs in another program, and goes on after a reload. */
  outlivesWindow?: boolean;
}

const CHECK_STOPPED = "Stopped. This run of the check gave no result.";

const kinds = {
  session: {
    name: "A session",
    doing: "Asking the model",
    stopped: "Stopped.",
    interrupted: "The session ended when the editor closed.",
  },
  manual: {
    name: "The step for Cline's own extension",
    doing: "Waiting for Cline's own extension",
    stopped: "Stopped.",
    isInBackground: true,
    outlivesWindow: true,
  },
  trial: {
    name: "The rehearsal",
    doing: "Trying the drafts",
    stopped: "The rehearsal was stopped before its result. The drafts are kept.",
    interrupted: "The rehearsal ended when the editor closed. The drafts are kept.",
  },
  baseline: {
    name: "The run without the drafts",
    doing: "Trying it without the drafts",
    isInBackground: true,
    isQuiet: true,
  },
  experiments: { name: "An experiment", doing: "Running experiments", isInBackground: true, isQuiet: true },
  command: {
    name: "A command",
    doing: "Running the command",
    stopped: "Stopped.",
    interrupted: "Stopped.",
    windsDown: true,
  },
  check: { name: "A check", doing: "Running the checks", stopped: CHECK_STOPPED, interrupted: CHECK_STOPPED },
  commit: { name: "The commit", doing: "Committing", windsDown: true },
} satisfies Record<string, JobTraits>;

export type JobKind = keyof typeof kinds;

/** Every kind of work that can be in flight. A new kind needs a row here, and a file that calls `runJob`. */
export const jobKinds: Record<JobKind, JobTraits> = kinds;

export const jobKind = z.enum(Object.keys(kinds) as JobKind[]);
