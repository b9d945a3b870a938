import { acquireLock, type Lock } from "../../lock.ts";
import { isOutdated, type Journal } from "../../store/journal.ts";
import {
  clearCurrent,
  createTask,
  currentIn,
  deleteTask,
  lockDirectory,
  readTask,
  sessionsOf,
  setCurrent,
  storeFor,
  type TaskStore,
} from "../../store/tasks.ts";
import type { TaskEvent } from "../../task/events.ts";
import { isBusy } from "../../task/phase.ts";
import { refuse } from "../../task/refusal.ts";
import { isFinished } from "../../task/state.ts";
import type { Ports } from "../ports.ts";
import { OpenTask, type Queue } from "./open-task.ts";

export const elsewhereNotice = "Another window is working on this folder, so this one can only watch.";

/** Decides which task is current in this window, and whether this window may write. */
export class CurrentTask {
  private readonly ports: Ports;
  open?: OpenTask;
  /** Another window holds the target of the open task. */
  elsewhere = false;
  private readonly queue: Queue;
  private lock?: Lock;

  constructor(ports: Ports, queue: Queue) {
    this.ports = ports;
    this.queue = queue;
  }

  /** Opens the task that was last current in any of this window's folders. */
  async restore(): Promise<void> {
    const stores = (await this.ports.folders()).map((root) => this.store(root));
    const marks = await Promise.all(
      stores.map(async (store) => ({ store, since: (await currentIn(store))?.since ?? 0 })),
    );
    const [latest] = marks.sort((a, b) => b.since - a.since);
    if (latest) await this.follow(latest.store);
  }

  /** Brings the open task up to date with other windows and with the disk. */
  async refresh(toWrite: boolean, takeOver = false): Promise<void> {
    // A window that was taken over can finish the line that it was writing, so the lock alone is not enough.
    if (this.lock && (!this.lock.isHeld() || (this.open && (await isOutdated(this.open.journal))))) {
      await this.release();
    }
    if (this.open && !this.lock) {
      const store = this.store(this.open.task.root);
      await this.follow(store);
      const wanted = this.open !== undefined && (toWrite || needsLock(this.open));
      const lock = wanted ? await acquireLock(lockDirectory(store), takeOver) : undefined;
      this.elsewhere = wanted && !lock;
      if (lock) return this.adopt(lock, () => this.follow(store));
    }
    await (this.lock ? this.open?.settle(toWrite) : this.open?.readDisk());
  }

  writable(): OpenTask {
    if (this.elsewhere) refuse(elsewhereNotice, "takeOver");
    return this.open ?? refuse("There is no task yet. Start one in the Task Contract sidebar.");
  }

  create({ root, events }: { root: string; events: TaskEvent[] }): Promise<OpenTask> {
    return this.switchTo(root, (store) => createTask(store, events));
  }

  async reopen(root: string, id: string): Promise<void> {
    if (!(await this.ports.folders()).includes(root)) refuse(`Open ${root} to go back to its tasks.`, "openFolder");
    if (this.open?.task.id !== id) await this.switchTo(root, (store) => readTask(store, id));
  }

  async delete(root: string, id: string): Promise<void> {
    const store = this.store(root);
    const mine = this.open?.task.id === id;
    if (mine) this.requireQuiet();
    if ((await currentIn(store))?.id === id) {
      const held = this.open?.task.root === root && this.lock !== undefined;
      if (!held) await ((await acquireLock(lockDirectory(store))) ?? refuse(elsewhereNotice)).release();
      await clearCurrent(store);
    }
    if (mine) await this.close();
    await this.ports.agent.forget(await sessionsOf(store, id));
    await deleteTask(store, id);
  }

  async rest(): Promise<void> {
    if (this.open && !needsLock(this.open)) await this.release();
  }

  async close(): Promise<void> {
    await this.release();
    this.open = undefined;
    this.elsewhere = false;
  }

  private async switchTo(root: string, load: (store: TaskStore) => Promise<Journal>): Promise<OpenTask> {
    this.requireQuiet();
    const store = this.store(root);
    const held = this.open?.task.root === root ? this.lock : undefined;
    const lock = held ?? (await acquireLock(lockDirectory(store)));
    if (!lock) {
      await this.close();
      await this.follow(store);
      await this.refresh(false);
      refuse(elsewhereNotice, "takeOver");
    }
    try {
      const journal = await load(store);
      await setCurrent(store, journal.task.id);
      if (!held) await this.release();
      await this.adopt(lock, async () => this.show(journal));
    } finally {
      if (this.lock !== lock) await lock.release();
    }
    return this.writable();
  }

  private async adopt(lock: Lock, load: () => Promise<void>): Promise<void> {
    this.lock = lock;
    this.elsewhere = false;
    try {
      await load();
      await this.open?.recover();
    } catch (error) {
      // Without the lock, the next turn recovers again.
      await this.release();
      throw error;
    }
  }

  /** Shows the target's current task as the store has it now. */
  private async follow(store: TaskStore): Promise<void> {
    const current = await currentIn(store);
    const shown = this.open?.journal;
    try {
      if (!current) return await this.close();
      if (shown?.task.id === current.id && !(await isOutdated(shown))) return;
      this.show(await readTask(store, current.id));
      await this.open?.readProject();
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  private show(journal: Journal): void {
    this.open?.close();
    this.open = new OpenTask(this.ports, this.queue, journal);
  }

  private async release(): Promise<void> {
    this.open?.close();
    const { lock } = this;
    this.lock = undefined;
    await lock?.release();
  }

  private requireQuiet(): void {
    if (this.open && this.lock && isBusy(this.open.task)) {
      refuse("The current task is still running. Wait for it, or stop it.");
    }
  }

  get isWriter(): boolean {
    return this.lock !== undefined;
  }

  private store(root: string): TaskStore {
    return storeFor(this.ports.storage, root);
  }
}

/** A finished task lets go, so that another window can start the next one, except during a commit or an undo. */
const needsLock = ({ task, live, journal }: OpenTask) =>
  !isFinished(task) || isBusy(task) || Boolean(journal.unwritten || task.batch || live.undo);
