import type { Agent } from "../agent/agent.ts";
import type { Log } from "../errors.ts";
import type { AskModel, RunSettings } from "../model/request.ts";
import type { CommandResult, runCommand } from "../workspace/programs/command.ts";
import type { FileLine, UsesOf } from "../workspace/reading/references.ts";
import type { Target } from "../workspace/target.ts";

/** Everything that the controller needs from the program around it. */
export interface Ports {
  /** A directory of our own, shared by all windows. */
  storage: string;
  /** The program that starts a command under Landlock, where the package has one for this machine. */
  landlock?: string;
  agent: Agent;
  askModel: AskModel;
  editor: Editor;
  /** The real paths of the folders that a task can be bound to. */
  folders(): Promise<string[]>;
  target(root: string): Target;
  /** Read afresh for every step. Throws where they cannot be used. */
  runSettings(root: string): Promise<RunSettings>;
  /** Read afresh each time. Throws where they cannot be used. */
  rehearsalSettings(): RehearsalSettings;
  /** The TCAF runner's command, if there is a runner. */
  runner(): Promise<string[] | undefined>;
  log: Log;
}

export interface RehearsalSettings {
  mode: "auto" | "copy" | "off";
  rounds: number;
  commands: "ask" | "allow" | "off";
  network: boolean;
  proofSeconds: number;
  /** The developer's own shell. */
  shell?: string;
}

export interface Editor {
  isUnsaved(absolutePath: string): boolean;
  /** The proposal's text in the diff editor, where the developer has changed it and not saved. */
  unsavedProposal(step: string): Promise<string | undefined>;
  hasUnsavedContract(): boolean;
  problems(root: string): Problem[];
  /** The files of the project that the editor has loaded. */
  openFiles(root: string): { path: string; hasTab: boolean }[];
  usesOf?: UsesOf;
  copy(text: string): Promise<void>;
  /** `saved` has the project's files that the developer saved meanwhile. */
  runCheck(...run: Parameters<typeof runCommand>): Promise<CommandResult & { saved?: string[] }>;
}

export interface Problem extends FileLine {
  severity: "error" | "warning";
  message: string;
}
