import { dirname } from "node:path";
import { messageOf } from "../errors.ts";
import { getBlob, putBlob } from "../store/blobs.ts";
import { append, type Journal } from "../store/journal.ts";
import type { Hash, TaskEvent } from "../task/events.ts";
import { interrupt, settle } from "../task/settle.ts";
import { type Disk, pendingStep, type Task, taskPaths } from "../task/state.ts";
import { fingerprints, snapshot } from "../workspace/snapshot.ts";
import type { Target } from "../workspace/target.ts";
import { clearLeftovers } from "../workspace/write.ts";
import type { Live } from "./live.ts";
import type { Ports, Problem } from "./ports.ts";

export interface Loop {
  /** Runs a job in its turn, unless the task has been closed by then. */
  later(open: OpenTask, job: () => Promise<void>): Promise<void>;
  publish(): void;
}

/** The current task: its journal, its files' hashes, and the effects that run for it. */
export class OpenTask {
  readonly ports: Ports;
  readonly loop: Loop;
  readonly live: Live = { problems: [], outside: [] };
  journal: Journal;
  disk: Disk = new Map();
  problemsBefore?: Problem[];
  private effects: { abort: AbortController; wanted(task: Task): boolean }[] = [];

  constructor(ports: Ports, loop: Loop, journal: Journal) {
    this.ports = ports;
    this.loop = loop;
    this.journal = journal;
  }

  get task(): Task {
    return this.journal.task;
  }

  get target(): Target {
    return this.ports.target(this.task.root);
  }

  get directory(): string {
    return dirname(this.journal.file);
  }

  /** The only way in which a task changes. An effect that the new state no longer wants is aborted. */
  async record(events: TaskEvent[]): Promise<void> {
    if (!events.length) return;
    this.journal = await append(this.journal, events);
    this.ports.log(`${this.task.id}: ${events.map((event) => event.type).join(", ")}`);
    for (const effect of this.effects) if (!effect.wanted(this.task)) effect.abort.abort();
    this.effects = this.effects.filter((effect) => !effect.abort.signal.aborted);
    if (taskPaths(this.task).some((path) => !this.disk.has(path))) await this.readDisk();
  }

  signalWhile(wanted: (task: Task) => boolean): AbortSignal {
    const abort = new AbortController();
    this.effects.push({ abort, wanted });
    return abort.signal;
  }

  stepSignal(step: string): AbortSignal {
    return this.signalWhile((task) => pendingStep(task)?.id === step);
  }

  later(job: () => Promise<void>): Promise<void> {
    return this.loop.later(this, job);
  }

  async readDisk(): Promise<void> {
    this.disk = await fingerprints(this.task.root, taskPaths(this.task));
  }

  async settle(): Promise<void> {
    await this.readDisk();
    const { authorization } = this.task;
    if (authorization && this.disk.get(authorization.path) !== authorization.origin.before) {
      await this.store(authorization.path);
    }
    const events = settle(this.task, this.disk);
    await this.record(events);
    // An undo that a crash cut short can hide a change to another file.
    if (events.length && this.task.authorization) await this.settle();
  }

  /** Takes over from a window that may have died at any point. */
  async recover(): Promise<void> {
    const { writing, authorization, root } = this.task;
    const path = typeof writing === "object" ? writing.path : writing && authorization?.path;
    if (path) await clearLeftovers(root, path);
    await this.settle();
    await this.record(interrupt(this.task));
  }

  /** Stores what a file holds now. What is no readable file has no content to store, and keeps its fingerprint. */
  async store(path: string): Promise<Hash> {
    const now = await snapshot(this.task.root, path).catch((error) => this.ports.log(messageOf(error)));
    if (now?.bytes) await this.put(now.bytes);
    if (now) this.disk = new Map(this.disk).set(path, now.hash);
    return this.disk.get(path) ?? null;
  }

  put(content: Uint8Array | string): Promise<string> {
    return putBlob(this.directory, typeof content === "string" ? Buffer.from(content) : content);
  }

  async bytes(hash: Hash): Promise<Uint8Array | null> {
    return hash === null ? null : getBlob(this.directory, hash);
  }

  async text(hash: Hash, encoding: string): Promise<string> {
    const bytes = await this.bytes(hash);
    return bytes ? this.target.codec.decode(bytes, encoding) : "";
  }

  close(): void {
    for (const effect of this.effects.splice(0)) effect.abort.abort();
    this.live.committing?.abort();
    this.live.committing = undefined;
  }
}
