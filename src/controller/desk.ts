import { stat } from "node:fs/promises";
import type { Journal } from "../store/journal.ts";
import { acquireLock, type Lock } from "../store/lock.ts";
import {
  createTask,
  currentOn,
  deleteTask,
  lockDirectory,
  readTask,
  type Shelf,
  setCurrent,
  shelfFor,
} from "../store/shelf.ts";
import type { TaskEvent } from "../task/events.ts";
import { refuse } from "../task/refusal.ts";
import { isBusy, isFinished } from "../task/state.ts";
import { type Loop, OpenTask } from "./open-task.ts";
import type { Ports } from "./ports.ts";

export const elsewhereNotice = "Another window is working on this folder, so this one can only watch.";

/** Decides which task is current in this window, and whether this window may write. */
export class Desk {
  readonly ports: Ports;
  open?: OpenTask;
  /** Another window holds the target of the open task. */
  elsewhere = false;
  private readonly loop: Loop;
  private lock?: Lock;

  constructor(ports: Ports, loop: Loop) {
    this.ports = ports;
    this.loop = loop;
  }

  /** Opens the task that was last current in any of this window's folders. */
  async restore(): Promise<void> {
    const shelves = (await this.ports.folders()).map((root) => this.shelf(root));
    const marks = await Promise.all(
      shelves.map(async (shelf) => ({ shelf, since: (await currentOn(shelf))?.since ?? 0 })),
    );
    const [latest] = marks.sort((a, b) => b.since - a.since);
    if (latest) await this.follow(latest.shelf);
  }

  /** Brings the open task up to date with other windows and with the disk. */
  async refresh(toWrite: boolean, takeOver = false): Promise<void> {
    if (this.lock && !this.lock.isHeld()) await this.release();
    if (this.open && !this.lock) {
      const shelf = this.shelf(this.open.task.root);
      await this.follow(shelf);
      const wanted = this.open !== undefined && (toWrite || !isFinished(this.open.task));
      const lock = wanted ? await acquireLock(lockDirectory(shelf), takeOver) : undefined;
      this.elsewhere = wanted && !lock;
      if (lock) return this.adopt(lock, () => this.follow(shelf));
    }
    await (this.lock ? this.open?.settle() : this.open?.readDisk());
  }

  writable(): OpenTask {
    if (this.elsewhere) refuse(elsewhereNotice, "takeOver");
    return this.open ?? refuse("There is no task yet. Start one in the Task Contract sidebar.");
  }

  create(root: string, events: TaskEvent[]): Promise<OpenTask> {
    return this.switchTo(root, (shelf) => createTask(shelf, events));
  }

  async reopen(root: string, id: string): Promise<void> {
    if (this.open?.task.id !== id) await this.switchTo(root, (shelf) => readTask(shelf, id));
  }

  async delete(root: string, id: string): Promise<void> {
    const shelf = this.shelf(root);
    const mine = this.open?.task.id === id;
    if (mine) this.requireQuiet();
    if ((await currentOn(shelf))?.id === id) {
      const held = this.open?.task.root === root && this.lock !== undefined;
      if (!held) await ((await acquireLock(lockDirectory(shelf))) ?? refuse(elsewhereNotice)).release();
      await setCurrent(shelf, "");
    }
    const steps = await readTask(shelf, id).then(
      ({ task }) => task.steps,
      () => [],
    );
    if (mine) await this.close();
    await this.ports.agent.forget([...new Set(steps.map((step) => step.session))]);
    await deleteTask(shelf, id);
  }

  /** A finished task needs no lock, so another window can start the next one. */
  async rest(): Promise<void> {
    if (this.open && isFinished(this.open.task) && !this.open.live.committing) await this.release();
  }

  async close(): Promise<void> {
    await this.release();
    this.open = undefined;
    this.elsewhere = false;
  }

  private async switchTo(root: string, load: (shelf: Shelf) => Promise<Journal>): Promise<OpenTask> {
    this.requireQuiet();
    const shelf = this.shelf(root);
    const held = this.open?.task.root === root ? this.lock : undefined;
    const lock = held ?? (await acquireLock(lockDirectory(shelf)));
    if (!lock) {
      await this.close();
      await this.refreshFrom(shelf);
      refuse(elsewhereNotice, "takeOver");
    }
    try {
      const journal = await load(shelf);
      await setCurrent(shelf, journal.task.id);
      if (!held) await this.release();
      await this.adopt(lock, async () => this.show(journal));
    } finally {
      if (this.lock !== lock) await lock.release();
    }
    return this.writable();
  }

  private async refreshFrom(shelf: Shelf): Promise<void> {
    await this.follow(shelf);
    await this.refresh(false);
  }

  private async adopt(lock: Lock, load: () => Promise<void>): Promise<void> {
    this.lock = lock;
    this.elsewhere = false;
    await load();
    await this.open?.recover();
  }

  /** Shows the target's current task as the store has it now. */
  private async follow(shelf: Shelf): Promise<void> {
    const current = await currentOn(shelf);
    const shown = this.open?.journal;
    try {
      if (!current) return await this.close();
      if (shown?.task.id === current.id && (await stat(shown.file)).size === shown.length) return;
      this.show(await readTask(shelf, current.id));
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  private show(journal: Journal): void {
    this.open?.close();
    this.open = new OpenTask(this.ports, this.loop, journal);
  }

  private async release(): Promise<void> {
    this.open?.close();
    await this.lock?.release();
    this.lock = undefined;
  }

  private requireQuiet(): void {
    if (this.open && this.lock && (isBusy(this.open.task) || this.open.live.committing)) {
      refuse("The current task is still running. Wait for it, or stop it.");
    }
  }

  get isWriter(): boolean {
    return this.lock !== undefined;
  }

  private shelf(root: string): Shelf {
    return shelfFor(this.ports.storage, root);
  }
}
