import { dirname } from "node:path";
import type { LimitFunction } from "p-limit";
import { driftOf, type ReadOnlyTask, readFiles, storeFile } from "../../project/disk.ts";
import { type Contents, contentsIn } from "../../store/contents.ts";
import { append, type Journal } from "../../store/journal.ts";
import type { EventOf, TaskEvent } from "../../task/events.ts";
import { evolve } from "../../task/evolve.ts";
import { endKinds, interrupt, isOpen } from "../../task/jobs.ts";
import { settle } from "../../task/settle.ts";
import { type Disk, fileState, type Task, taskPaths, writtenPaths } from "../../task/state.ts";
import type { Target } from "../../workspace/target.ts";
import type { Live } from "../live.ts";
import type { Ports } from "../ports.ts";
import { typedIn, unsavedEdits } from "../review/proposing.ts";
import { makeBatch, prepareBatch, resumeBatch } from "../review/writing.ts";

export interface Queue {
  /** Runs `work` in its turn, unless the task has been closed by then. Normally the task is settled first. */
  later(open: OpenTask, work: () => Promise<void>, how?: { readsDisk: boolean }): Promise<void>;
  publish(): void;
}

/** A task, for code that changes it: it records events, and keeps the task in step with the disk. */
export class OpenTask implements ReadOnlyTask {
  readonly live: Live = { streams: new Map(), questions: [], problems: [], outside: [] };
  readonly contents: Contents;
  journal: Journal;
  disk: Disk = { files: new Map(), gone: [], drift: {} };
  private readonly ports: Ports;
  private readonly queue: Queue;
  private readonly wasGone = new Map<string, boolean>();
  private looks = { begun: 0, shown: 0 };
  private readonly aborts = new Map<string, AbortController>();
  private readonly commands: LimitFunction;

  /** `commands` is shared by the tasks of one folder. */
  constructor(ports: Ports, queue: Queue, commands: LimitFunction, journal: Journal) {
    this.ports = ports;
    this.queue = queue;
    this.commands = commands;
    this.journal = journal;
    this.contents = contentsIn(dirname(journal.file), this.target.codec);
  }

  get task(): Task {
    return this.journal.task;
  }

  /** Whether this window runs any of its jobs. */
  get isRunning(): boolean {
    return this.aborts.size > 0;
  }

  get target(): Target {
    return this.ports.target(this.task.root);
  }

  /** The only way in which a task changes. The work of a job that has ended is aborted. */
  async record(events: TaskEvent[], kind?: "decision" | "fact"): Promise<void> {
    if (!events.length) return;
    const { epoch } = this.task;
    this.journal = await append(this.journal, events, kind);
    this.ports.log(`${this.task.id}: ${events.map((event) => event.type).join(", ")}`);
    for (const [id, abort] of this.aborts) if (!isOpen(this.task, id) && this.aborts.delete(id)) abort.abort();
    // The question was about that moment of the task.
    if (this.task.epoch !== epoch) this.live.undo = undefined;
    if (this.disk.gone.length || taskPaths(this.task).some((path) => !this.disk.files.has(path))) await this.readDisk();
    if (events.some(({ type }) => ["checked", "rehearsed", "reviewed"].includes(type))) await this.readProject();
  }

  /** Records a fact, even if it cannot be saved yet. */
  recordFact(events: TaskEvent[]): Promise<void> {
    return this.record(events, "fact");
  }

  signalOf(job: string): AbortSignal {
    const abort = new AbortController();
    this.aborts.set(job, abort);
    return abort.signal;
  }

  /** Tells every job's work to stop. A job that winds down stays open, until it reports back. */
  abortAll(): void {
    for (const abort of this.aborts.values()) abort.abort();
  }

  /** Runs a real command or a commit once no other task of the folder is running one. Rejects if it is stopped before. */
  alone<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const giveUp = () => reject(signal.reason);
      signal.addEventListener("abort", giveUp);
      this.live.isQueued = this.commands.activeCount > 0;
      this.commands(async () => {
        signal.removeEventListener("abort", giveUp);
        signal.throwIfAborted();
        const hasWaited = this.live.isQueued;
        this.live.isQueued = false;
        if (hasWaited) await this.later(async () => {});
        return work();
      }).then(resolve, reject);
    });
  }

  /** How a job's work, which runs outside the queue, gets back into it. */
  later(work: () => Promise<void>, how?: { readsDisk: boolean }): Promise<void> {
    return this.queue.later(this, work, how);
  }

  /** Shows a change of `live`. */
  readonly publish = (): void => this.queue.publish();

  /** The task's own files, which is cheap enough for every turn. */
  async readDisk(): Promise<void> {
    const read = await readFiles(this, this.wasGone);
    const typed = await typedIn(this, this.ports.editor);
    this.disk = { ...this.disk, ...read, typedIn: typed };
  }

  /** All other files, through git. It may run outside the queue, where a later look can overtake it. */
  async readProject(): Promise<void> {
    const look = ++this.looks.begun;
    const drift = await driftOf(this, this.ports.log);
    if (look < this.looks.shown) return;
    this.looks.shown = look;
    this.disk = { ...this.disk, drift };
  }

  async settle(isFinal = true): Promise<void> {
    const { editor, log } = this.ports;
    if (this.journal.unwritten) this.journal = await append(this.journal, [], "fact");
    await this.readDisk();
    const found = () => settle(this.task, this.disk, isFinal);
    for (let events = found(); events.length; events = found()) {
      for (const event of events) {
        if (event.type !== "landedEarly" && (event.type !== "landed" || event.by.endsWith("proposal"))) continue;
        // This ends the file's draft, and with it closes a tab that may hold unsaved edits.
        await unsavedEdits(this, editor)
          .then((edits) => this.record(edits))
          .catch(log);
        await this.store(event.path).catch(log);
      }
      // Storing reads the files again, so the events are about what was stored.
      await this.recordFact(found());
    }
  }

  /** Announces a batch, writes it, and lets the disk say how it went, exactly as it would after a crash. */
  async write(announcement: EventOf<"applying" | "undoing">): Promise<void> {
    await prepareBatch(this, evolve(this.task, announcement, ""));
    await this.record([...endKinds(this.task, "experiments", "baseline"), announcement]);
    await makeBatch(this, this.ports.editor).finally(() => this.settle());
  }

  /** Stores the written files that have been edited since, so that a decision can name what they hold. */
  async storeEdited(): Promise<void> {
    for (const path of writtenPaths(this.task)) {
      const { writes, kept } = fileState(this.task, path);
      if (![kept, writes.at(-1)?.after].includes(this.disk.files.get(path))) await this.store(path);
    }
  }

  /** Takes over from a window that may have died at any point. */
  async recover(): Promise<void> {
    await this.readDisk();
    await resumeBatch(this, this.ports.editor).catch(this.ports.log);
    await this.settle(false);
    await this.recordFact(interrupt(this.task));
    if (this.task.batch) await this.settle(false);
    await this.readProject();
  }

  close(): void {
    this.live.goal = undefined;
    this.live.undo = undefined;
    this.abortAll();
    this.aborts.clear();
  }

  private async store(path: string): Promise<void> {
    const hash = await storeFile(this, path);
    this.disk = { ...this.disk, files: new Map(this.disk.files).set(path, hash) };
  }
}
