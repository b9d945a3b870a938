import { dirname } from "node:path";
import { type Contents, contentsIn } from "../../store/contents.ts";
import { append, type Journal } from "../../store/journal.ts";
import type { EventOf, TaskEvent } from "../../task/events.ts";
import { evolve } from "../../task/evolve.ts";
import { interrupt, settle } from "../../task/settle.ts";
import { type Disk, fileState, type Task, taskPaths, writtenPaths } from "../../task/state.ts";
import type { Target } from "../../workspace/target.ts";
import type { Live } from "../live.ts";
import type { Ports } from "../ports.ts";
import { typedIn, unsavedEdits } from "../review/proposing.ts";
import { makeBatch, prepareBatch, resumeBatch } from "../review/writing.ts";
import { driftOf, type ReadOnlyTask, readFiles, storeFile } from "./disk.ts";

export interface Queue {
  /** Runs a job in its turn, unless the task has been closed by then. */
  later(open: OpenTask, job: () => Promise<void>): Promise<void>;
  publish(): void;
}

/** The current task, for code that changes it: it records events, and keeps the task in step with the disk. */
export class OpenTask implements ReadOnlyTask {
  readonly live: Live = { problems: [], outside: [] };
  readonly contents: Contents;
  journal: Journal;
  disk: Disk = { files: new Map(), gone: [], drift: {} };
  private readonly ports: Ports;
  private readonly queue: Queue;
  private readonly wasGone = new Map<string, boolean>();
  private looks = { begun: 0, shown: 0 };
  private program?: AbortController;
  private effects: { abort: AbortController; wanted(task: Task): boolean }[] = [];

  constructor(ports: Ports, queue: Queue, journal: Journal) {
    this.ports = ports;
    this.queue = queue;
    this.journal = journal;
    this.contents = contentsIn(dirname(journal.file), this.target.codec);
  }

  get task(): Task {
    return this.journal.task;
  }

  get target(): Target {
    return this.ports.target(this.task.root);
  }

  /** The only way in which a task changes. An effect that the new state no longer wants is aborted. */
  async record(events: TaskEvent[], kind?: "decision" | "fact"): Promise<void> {
    if (!events.length) return;
    this.journal = await append(this.journal, events, kind);
    this.ports.log(`${this.task.id}: ${events.map((event) => event.type).join(", ")}`);
    for (const effect of this.effects) if (!effect.wanted(this.task)) effect.abort.abort();
    this.effects = this.effects.filter((effect) => !effect.abort.signal.aborted);
    if (this.disk.gone.length || taskPaths(this.task).some((path) => !this.disk.files.has(path))) await this.readDisk();
    if (events.some(({ type }) => ["checkEnded", "trialEnded", "reviewed"].includes(type))) await this.readProject();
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

  /** For a command or a commit. It can still write as it ends, so after Stop the task is busy until it reports back. */
  untilStopped(): AbortSignal {
    this.program = new AbortController();
    return this.program.signal;
  }

  stop(): void {
    this.program?.abort();
  }

  /** How an effect, which runs outside the queue, gets back into it. */
  later(job: () => Promise<void>): Promise<void> {
    return this.queue.later(this, job);
  }

  /** Shows a change of `live`. */
  publish(): void {
    this.queue.publish();
  }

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
        await this.store(event.path ?? "").catch(log);
      }
      // Storing reads the files again, so the events are about what was stored.
      await this.note(found());
    }
  }

  /** Announces a batch, writes it, and lets the disk say how it went, exactly as it would after a crash. */
  async write(announcement: EventOf<"applying" | "undoing">): Promise<void> {
    await prepareBatch(this, evolve(this.task, announcement, ""));
    await this.record([announcement]);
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
    await this.note(interrupt(this.task));
    if (this.task.batch) await this.settle(false);
    await this.readProject();
  }

  close(): void {
    this.live.goal = undefined;
    for (const effect of this.effects.splice(0)) effect.abort.abort();
    this.stop();
  }

  private async store(path: string): Promise<void> {
    const hash = await storeFile(this, path);
    this.disk = { ...this.disk, files: new Map(this.disk.files).set(path, hash) };
  }
}
