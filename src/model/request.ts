import type { McpCall, Progress, Traits, Turn } from "../agent/agent.ts";
import type { Revision } from "../contract/revision.ts";
import type { ReadOnlyTask } from "../project/disk.ts";
import type { EventOf } from "../task/events.ts";
import type { Step } from "../task/state.ts";
import type { Evidence, Fault, Proposal, Tried, Usage } from "../task/values.ts";
import type { Sendable } from "../text/sendable.ts";
import type { UsesOf } from "../workspace/reading/references.ts";
import type { Changes } from "./replies/write-call.ts";

/** All that the controller knows of talking to a model. A test can hand it another one. */
export type AskModel = (request: StepRequest) => Promise<StepResult>;

export interface StepRequest {
  /** It follows the task, so each read gives the present state. */
  project: ReadOnlyTask;
  step: Step;
  settings: RunSettings;
  /** The envelope and its marker. */
  message: Sendable;
  /** The text of a WRITE's file. */
  before: string;
  signal: AbortSignal;
  /** What the model's server said of it at an earlier step. */
  memory: { traits?: Traits & { about: string } };
  help: Help;
  onProgress(progress: Progress): void;
  /** Called after each reply, with all that the step has used so far. */
  onUsage(usage: Usage): void;
  /** Every request waits for this. It rejects if the step is stopped meanwhile. */
  beforeRequest(): Promise<void>;
  /** A request has gone out. Here `prompt` is its text. */
  onSent(sent: Omit<EventOf<"sent">, "type" | "job">): void;
}

/** What a session can have done for it. All that acts outside the project's readable files asks the developer first. */
export interface Help {
  onIgnored(path: string): void;
  mayReadDependencies(path: string, signal: AbortSignal): Promise<boolean>;
  mayCall(call: McpCall): Promise<boolean>;
  usesOf?: UsesOf;
  /** Missing where the model may try no command. */
  trying?: { place: Tried["place"]; run(command: string, signal: AbortSignal): Promise<Tried> };
  /** Runs approved checks for real. Undefined if the developer declines. */
  runChecks(commands: string[], signal: AbortSignal): Promise<Evidence[] | undefined>;
}

export type RunSettings = Pick<
  Turn,
  "model" | "policy" | "skills" | "mcpServers" | "proxy" | "maxIterations" | "stallMs"
> & {
  instructions?: string;
  tools?: "auto" | "on" | "off";
  contextTokens?: number;
  sessionsAtOnce?: number;
  spendingLimit?: number;
};

export interface StepResult {
  text: string;
  answer?: Answer;
  fault?: Fault;
  usage?: Usage;
  toolsFailed?: string;
}

/** What a step asked for, once the model has given it. None of it changes a file or grants anything. */
export type Answer =
  | { revision: Revision }
  | { said: string }
  | { proposal: Proposal; changes?: Changes; answers?: string[] }
  /** With `takenBack`, the model wants the file as it is on disk, and so no longer its draft. */
  | { changes: Changes; takenBack?: Step["takenBack"]; answers?: string[] };
