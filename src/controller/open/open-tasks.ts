import pLimit, { type LimitFunction } from "p-limit";
import { acquireLock, type Lock } from "../../lock.ts";
import { isOutdated, type Journal } from "../../store/journal.ts";
import {
  clearCurrent,
  createTask,
  currentIn,
  deleteTask,
  isStored,
  lockDirectory,
  pastTasks,
  readTask,
  sessionsOf,
  setCurrent,
  storeFor,
  type TaskStore,
} from "../../store/tasks.ts";
import type { TaskEvent } from "../../task/events.ts";
import { interrupt, isBusy } from "../../task/jobs.ts";
import { refuse } from "../../task/refusal.ts";
import { isFinished } from "../../task/state.ts";
import type { Ports } from "../ports.ts";
import { OpenTask, type Queue } from "./open-task.ts";

export const elsewhereNotice = "Another window is working on this folder, so this one can only watch.";

/** One window at a time may change a folder's tasks: the one that holds its lock. */
interface Folder {
  store: TaskStore;
  lock?: Lock;
  /** This window wanted the lock, and another has it. */
  isElsewhere?: boolean;
  /** All its unfinished tasks have been opened. */
  isListed?: boolean;
  /** Real commands and commits run one at a time. */
  commands: LimitFunction;
}

/** The tasks that this window has open: all unfinished ones, and the current one, which is only the one on screen. */
export class OpenTasks {
  private readonly ports: Ports;
  private readonly queue: Queue;
  private readonly tasks = new Map<string, OpenTask>();
  private readonly folders = new Map<string, Folder>();
  private currentId?: string;

  constructor(ports: Ports, queue: Queue) {
    this.ports = ports;
    this.queue = queue;
  }

  get all(): OpenTask[] {
    return [...this.tasks.values()];
  }

  /** By default the current task. */
  get(id = this.currentId): OpenTask | undefined {
    return this.tasks.get(id ?? "");
  }

  othersThan(open: OpenTask): OpenTask[] {
    return this.in(open.task.root).filter((each) => each !== open);
  }

  /** Whether this window may record events for it. */
  isWritable(open: OpenTask): boolean {
    return this.get(open.task.id) === open && this.folder(open.task.root).lock !== undefined;
  }

  isElsewhere(open: OpenTask): boolean {
    return Boolean(this.folder(open.task.root).isElsewhere);
  }

  writable(id?: string): OpenTask {
    const open = this.get(id);
    if (open && this.isElsewhere(open)) refuse(elsewhereNotice, "takeOver");
    return (
      open ??
      refuse(id ? "That task is no longer open." : "There is no task yet. Start one in the Task Contract sidebar.")
    );
  }

  /** Opens the task that was last current in any of this window's folders. */
  async restore(): Promise<void> {
    const folders = (await this.ports.folders()).map((root) => this.folder(root));
    const marks = await Promise.all(
      folders.map(async (folder) => ({ folder, since: (await currentIn(folder.store))?.since ?? 0 })),
    );
    const [latest] = marks.sort((a, b) => b.since - a.since);
    if (latest) await this.followCurrent(latest.folder);
  }

  /** Opens the unfinished tasks of each folder that is new to this window, and lets go of folders that were closed. */
  async openUnfinished(): Promise<void> {
    const roots = await this.ports.folders();
    for (const open of this.all) {
      if (roots.includes(open.task.root) || open === this.get() || isBusy(open.task)) continue;
      this.folder(open.task.root).isListed = false;
      this.drop(open);
    }
    for (const folder of roots.map((root) => this.folder(root)).filter(({ isListed }) => !isListed)) {
      folder.isListed = true;
      for (const { id, status } of await pastTasks(folder.store))
        if (["unfinished", "answered"].includes(status) && !this.tasks.has(id))
          await this.load(folder, id).catch(this.ports.log);
      if (folder.lock) await this.recoverOthers(folder);
      // A window may have died with work in flight.
      else if (this.in(folder.store.root).some(wasCutOff)) await this.claim(folder);
    }
  }

  /** Brings a task, by default the current one, up to date with other windows and with the disk. */
  async refresh(id: string | undefined, { toWrite = false, takeOver = false, readsDisk = true } = {}): Promise<void> {
    const known = this.get(id);
    if (!known) return;
    const folder = this.folder(known.task.root);
    // A window that was taken over can finish the line that it was writing, so the lock alone is not enough.
    if (folder.lock && (!folder.lock.isHeld() || (await isOutdated(known.journal)))) await this.release(folder);
    if (!folder.lock) {
      await this.follow(folder);
      const wanted = toWrite ? this.get(id) !== undefined : this.needsLock(folder);
      const hasClaimed = wanted && (await this.claim(folder, takeOver));
      folder.isElsewhere = wanted && !hasClaimed;
      if (hasClaimed && this.get(id) === this.get()) return;
    }
    if (readsDisk) await (folder.lock ? this.get(id)?.settle(toWrite) : this.get(id)?.readDisk());
  }

  create({ root, events }: { root: string; events: TaskEvent[] }): Promise<OpenTask> {
    return this.switchTo(root, async (folder) => this.add(folder, await createTask(folder.store, events)));
  }

  /** With no `root`, the task is looked for in every open folder. */
  async reopen(id: string, root?: string): Promise<void> {
    const roots = await this.ports.folders();
    const found = root ?? roots.find((each) => isStored(this.folder(each).store, id));
    if (found === undefined) refuse("No open folder has a task with that id.");
    if (!roots.includes(found)) refuse(`Open ${found} to go back to its tasks.`, "openFolder");
    if (this.currentId !== id) await this.switchTo(found, async (folder) => this.get(id) ?? this.load(folder, id));
  }

  async delete(root: string, id: string): Promise<void> {
    const { store, lock } = this.folder(root);
    const open = this.get(id);
    if (open && lock && isBusy(open.task)) refuse("That task is still running. Wait for it, or stop it.");
    const isCurrent = (await currentIn(store))?.id === id;
    if (!lock && (isCurrent || (open && !isFinished(open.task))))
      await ((await acquireLock(lockDirectory(store))) ?? refuse(elsewhereNotice)).release();
    if (isCurrent) await clearCurrent(store);
    if (open) this.drop(open);
    await this.ports.agent.forget(await sessionsOf(store, id));
    await deleteTask(store, id);
  }

  /** Lets go of the locks that no task needs, and of tasks that are over and off screen. */
  async rest(): Promise<void> {
    for (const folder of this.folders.values()) if (folder.lock && !this.needsLock(folder)) await this.release(folder);
    for (const open of this.all)
      if (open !== this.get() && (open.task.commit || open.task.abandoned) && !isAtWork(open)) this.drop(open);
  }

  async close(): Promise<void> {
    for (const folder of this.folders.values()) await this.release(folder);
    for (const open of this.all) this.drop(open);
  }

  private async switchTo(root: string, find: (folder: Folder) => Promise<OpenTask>): Promise<OpenTask> {
    const folder = this.folder(root);
    if (!folder.lock?.isHeld()) {
      await this.release(folder);
      // The task that was current may be damaged, which must not stand in the way of leaving it.
      const hasClaimed = await this.claim(folder).catch(() => this.claim(folder, false, false));
      if (!hasClaimed) {
        await this.followCurrent(folder);
        await this.refresh(undefined);
        refuse(elsewhereNotice, "takeOver");
      }
    }
    const open = await find(folder);
    await setCurrent(folder.store, open.task.id);
    this.currentId = open.task.id;
    await (open.isRunning ? open.settle(false) : open.recover());
    return open;
  }

  /** Takes the lock if it is free, and then takes over from whichever window had it before. */
  private async claim(folder: Folder, takeOver = false, recovers = true): Promise<boolean> {
    folder.lock = await acquireLock(lockDirectory(folder.store), takeOver);
    if (!folder.lock) return false;
    folder.isElsewhere = false;
    if (!recovers) return true;
    try {
      await this.follow(folder);
      await this.recoverOthers(folder);
      if (this.get()?.task.root === folder.store.root) await this.get()?.recover();
    } catch (error) {
      // Without the lock, the next turn recovers again.
      await this.release(folder);
      throw error;
    }
    return true;
  }

  private async recoverOthers({ store }: Folder): Promise<void> {
    for (const open of this.in(store.root))
      if (open !== this.get() && wasCutOff(open)) await open.recover().catch(this.ports.log);
  }

  /** Reads again what another window has written to the folder's tasks. */
  private async follow(folder: Folder): Promise<void> {
    const { root } = folder.store;
    if (this.get()?.task.root === root) await this.followCurrent(folder);
    for (const open of this.in(root)) {
      if (open === this.get() || !(await isOutdated(open.journal))) continue;
      await this.load(folder, open.task.id).catch(() => this.drop(open));
    }
  }

  /** Shows the folder's current task as the store has it now. */
  private async followCurrent(folder: Folder): Promise<void> {
    const { id } = (await currentIn(folder.store)) ?? {};
    const known = this.tasks.get(id ?? "");
    this.currentId = id;
    if (id === undefined || (known && !(await isOutdated(known.journal)))) return;
    if (known) this.drop(known);
    this.currentId = id;
    await this.load(folder, id);
  }

  private async load(folder: Folder, id: string): Promise<OpenTask> {
    const open = this.add(folder, await readTask(folder.store, id));
    await Promise.all([open.readDisk(), open.readProject()]);
    return open;
  }

  private add({ commands }: Folder, journal: Journal): OpenTask {
    const open = new OpenTask(this.ports, this.queue, commands, journal);
    this.get(journal.task.id)?.close();
    this.tasks.set(journal.task.id, open);
    return open;
  }

  private drop(open: OpenTask): void {
    open.close();
    this.tasks.delete(open.task.id);
    if (this.currentId === open.task.id) this.currentId = undefined;
  }

  private async release(folder: Folder): Promise<void> {
    const { lock, store } = folder;
    if (lock) for (const open of this.in(store.root)) open.close();
    folder.lock = undefined;
    await lock?.release();
  }

  /** Once the task on screen is finished and nothing runs, another window can start the next one. */
  private needsLock({ store }: Folder): boolean {
    return this.in(store.root).some((open) => isAtWork(open) || (open === this.get() && !isFinished(open.task)));
  }

  private in(root: string): OpenTask[] {
    return this.all.filter(({ task }) => task.root === root);
  }

  private folder(root: string): Folder {
    const folder = this.folders.get(root) ?? { store: storeFor(this.ports.storage, root), commands: pLimit(1) };
    this.folders.set(root, folder);
    return folder;
  }
}

const isAtWork = ({ task, live, journal }: OpenTask) =>
  isBusy(task) || Boolean(journal.unwritten || task.batch || live.undo);

/** It has work in flight that this window is not running. */
const wasCutOff = (open: OpenTask) =>
  !open.isRunning && (interrupt(open.task).length > 0 || open.task.batch !== undefined);
