import { dirname } from "node:path";
import { messageOf } from "../errors.ts";
import { getBlob, putBlob } from "../store/blobs.ts";
import { append, type Journal } from "../store/journal.ts";
import type { Hash, TaskEvent } from "../task/events.ts";
import { interrupt, settle } from "../task/settle.ts";
import { changedContent, type Disk, fileState, pendingStep, type Task, taskPaths } from "../task/state.ts";
import { fingerprints, snapshot } from "../workspace/files/snapshot.ts";
import { clearLeftovers } from "../workspace/files/write.ts";
import type { Target } from "../workspace/target.ts";
import { driftOf, isGone } from "./disk.ts";
import { takeHandEdits } from "./hand-edits.ts";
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
  disk: Disk = { files: new Map(), gone: [], drift: {} };
  problemsBefore?: Problem[];
  /** By a kept file's path, its kept hash and its present one. */
  private readonly wasGone = new Map<string, boolean>();
  private looks = { begun: 0, shown: 0 };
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
  async record(events: TaskEvent[], kind?: "decision" | "fact"): Promise<void> {
    if (!events.length) return;
    this.journal = await append(this.journal, events, kind);
    this.ports.log(`${this.task.id}: ${events.map((event) => event.type).join(", ")}`);
    for (const effect of this.effects) if (!effect.wanted(this.task)) effect.abort.abort();
    this.effects = this.effects.filter((effect) => !effect.abort.signal.aborted);
    if (this.disk.gone.length || taskPaths(this.task).some((path) => !this.disk.files.has(path))) await this.readDisk();
    if (events.some(({ type }) => type === "checkEnded" || type === "reviewed")) await this.readProject();
  }

  /** For what has happened, or only ends something. It holds even if the storage is full. */
  note(events: TaskEvent[]): Promise<void> {
    return this.record(events, "fact");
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

  /** The task's own files, which is cheap enough for every turn. */
  async readDisk(): Promise<void> {
    const files = await fingerprints(this.task.root, taskPaths(this.task));
    const gone: string[] = [];
    for (const [path, now] of files) {
      const changed = changedContent(this.task, path);
      if (changed === undefined || now === changed) continue;
      const key = `${path}\0${fileState(this.task, path).status}\0${changed}\0${now}`;
      if (!this.wasGone.has(key)) this.wasGone.set(key, await isGone(this, path, changed, now));
      if (this.wasGone.get(key)) gone.push(path);
    }
    this.disk = { ...this.disk, files, gone };
  }

  /** All other files, through git. It may run outside the queue, where a later look can overtake it. */
  async readProject(): Promise<void> {
    const look = ++this.looks.begun;
    const drift = await driftOf(this);
    if (look < this.looks.shown) return;
    this.looks.shown = look;
    this.disk = { ...this.disk, drift };
  }

  async settle(isFinal = true): Promise<void> {
    if (this.journal.unwritten) this.journal = await append(this.journal, [], "fact");
    await this.readDisk();
    for (let next = settle(this.task, this.disk, isFinal)[0]; next; next = settle(this.task, this.disk, isFinal)[0]) {
      const path = next.type === "landed" ? this.task.authorization?.path : next.type === "landedEarly" && next.path;
      if (next.type === "landed" && next.by === "outside") await takeHandEdits(this).catch(this.log);
      // This reads the file again, so the events are about what was stored.
      if (path) await this.store(path).catch(this.log);
      await this.note(settle(this.task, this.disk, isFinal));
    }
  }

  /** Takes over from a window that may have died at any point. */
  async recover(): Promise<void> {
    const { writing, authorization, root } = this.task;
    const path = typeof writing === "object" ? writing.path : writing && authorization?.path;
    if (path) await clearLeftovers(root, path).catch(this.log);
    await this.settle(false);
    await this.note(interrupt(this.task));
    await this.readProject();
  }

  /** Stores what a file holds now. What is no readable file has no content to store, and keeps its fingerprint. */
  async store(path: string): Promise<Hash> {
    const now = await snapshot(this.task.root, path).catch(this.log);
    if (now?.bytes) await this.put(now.bytes);
    if (now) this.disk = { ...this.disk, files: new Map(this.disk.files).set(path, now.hash) };
    return this.disk.files.get(path) ?? null;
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

  /** For `.catch`, where a failure must not stop the task. */
  readonly log = (error: unknown): undefined => void this.ports.log(messageOf(error));

  close(): void {
    for (const effect of this.effects.splice(0)) effect.abort.abort();
    this.live.committing?.abort();
    this.live.committing = undefined;
  }
}
