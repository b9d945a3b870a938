import { messageOf } from "../errors.ts";
import { Refusal, type Remedy } from "../task/refusal.ts";
import { isBusy, taskPaths } from "../task/state.ts";
import { summarize, type TaskSummary } from "../task/summary.ts";
import { Desk, elsewhereNotice } from "./desk.ts";
import { handle } from "./handle.ts";
import type { Intent } from "./intents.ts";
import { leaveBookmark } from "./leaving.ts";
import type { OpenTask } from "./open-task.ts";
import type { Ports } from "./ports.ts";
import { findNewProblems, scanOutside } from "./side-effects.ts";

export interface Notice {
  text: string;
  remedy?: Remedy;
}

/** One serial loop over intents, looks at the disk, and the results of effects. It never waits for a model. */
export class Controller {
  /** Resolves once the last task is back and settled. */
  readonly ready: Promise<unknown>;
  /** In mid-turn the state can lie between two records, as between two checks. Every turn ends by publishing. */
  isInTurn = false;
  private readonly desk: Desk;
  private readonly listeners = new Set<() => void>();
  private queue: Promise<unknown> = Promise.resolve();
  private refusal?: Notice & { seen?: string };
  private disposed = false;

  constructor(ports: Ports) {
    this.desk = new Desk(ports, {
      publish: () => this.isInTurn || this.publish(),
      later: async (open, job) => {
        await this.turn(async () => {
          await this.desk.refresh(false);
          if (this.desk.open === open && this.desk.isWriter) await job();
        });
      },
    });
    this.ready = this.turn(async () => {
      await this.desk.restore();
      await this.desk.refresh(false);
    });
  }

  /**
   * Resolves once the intent is recorded, or to why it was refused.
   * `seen` is the value of `this.seen` that was on screen, and an intent about anything else is refused.
   */
  async dispatch(intent: Intent, seen?: string): Promise<Notice | undefined> {
    let copying: Promise<void> | undefined;
    const refusal = await this.turn(async () => {
      await this.desk.refresh(true, intent.type === "takeOver");
      if (seen !== undefined && seen !== this.seen && !this.holdsForAnyView(intent)) throw new StaleView();
      this.refusal = undefined;
      copying = (await handle(this.desk, intent))?.copying;
    });
    await copying;
    return refusal;
  }

  /** A hint that something may have changed. `everywhere` also looks for changes outside the contract. */
  async look(everywhere = false): Promise<void> {
    await this.turn(() => this.desk.refresh(false), everywhere);
  }

  get open(): OpenTask | undefined {
    return this.desk.open;
  }

  /** Names all that a click is about: the task's state, its files' bytes and any question that waits. */
  get seen(): string {
    if (!this.open) return "";
    const { task, disk, live } = this.open;
    const bytes = task.authorization ? [] : taskPaths(task).map((path) => disk.get(path)?.slice(0, 12));
    return [task.id, task.epoch, live.call?.id, live.undo?.length, ...bytes].join(":");
  }

  get notice(): Notice | undefined {
    if (this.desk.elsewhere) return { text: elsewhereNotice, remedy: "takeOver" };
    if (this.refusal?.seen === this.moment && this.refusal) return this.refusal;
    const text = this.open?.task.notice;
    return text ? { text } : undefined;
  }

  summary(): TaskSummary | undefined {
    if (!this.open) return undefined;
    const summary = summarize(this.open.task, this.open.disk, this.notice?.text);
    return { ...summary, busy: summary.busy || this.open.live.committing !== undefined };
  }

  onDidChange(listener: () => void): { dispose(): void } {
    this.listeners.add(listener);
    return { dispose: () => void this.listeners.delete(listener) };
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    await this.queue;
    const { open } = this;
    await this.desk.close();
    if (open) await leaveBookmark(open).catch((error) => this.desk.ports.log(messageOf(error)));
  }

  /** A refusal stays on screen until the task moves on. */
  private get moment(): string {
    return `${this.open?.task.id}:${this.open?.task.epoch}`;
  }

  /** Stop must work while checks follow one another, and taking over is itself what changes the view. */
  private holdsForAnyView({ type }: Intent): boolean {
    return type === "takeOver" || (type === "stop" && this.open !== undefined && isBusy(this.open.task));
  }

  private turn(job: () => Promise<void>, scan = false): Promise<Notice | undefined> {
    const done = this.queue.then(async () => {
      if (this.disposed) return { text: "The window is closing." };
      const before = this.moment;
      this.isInTurn = true;
      const notice = await job().then(
        () => undefined,
        (error) => this.refused(error),
      );
      await this.desk.rest().catch((error) => this.desk.ports.log(messageOf(error)));
      this.isInTurn = false;
      if (this.open) findNewProblems(this.open);
      if (this.open && (scan || before !== this.moment)) scanOutside(this.open);
      this.publish();
      return notice;
    });
    this.queue = done.catch((error) => this.desk.ports.log(messageOf(error)));
    return done;
  }

  private refused(error: unknown): Notice {
    const notice = { text: messageOf(error), remedy: error instanceof Refusal ? error.remedy : undefined };
    this.desk.ports.log(error instanceof Error && !(error instanceof Refusal) ? `${error.stack}` : notice.text);
    // The second half of a double click needs no explanation, and what changed the view has left its own.
    if (!(error instanceof StaleView)) this.refusal = { ...notice, seen: this.moment };
    return notice;
  }

  private publish(): void {
    for (const listener of this.listeners) listener();
  }
}

class StaleView extends Refusal {
  constructor() {
    super("The task changed just before that click, so nothing was done.");
  }
}
