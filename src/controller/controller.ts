import { messageOf } from "../errors.ts";
import type { Intent } from "../task/intents.ts";
import { noticeOf } from "../task/notice.ts";
import { isBusy } from "../task/phase.ts";
import { Refusal, type Remedy } from "../task/refusal.ts";
import { isFinished, pendingStep, taskPaths } from "../task/state.ts";
import { summarize, type TaskSummary } from "../task/summary.ts";
import { recentSubjects } from "../workspace/git/standing.ts";
import { sweepCopies } from "../workspace/rehearsal/copy/cache.ts";
import { sweepStages } from "../workspace/rehearsal/scratch.ts";
import { commitOutlook, recordFoundCommit, unwrittenWork } from "./finish/commit.ts";
import { handle } from "./handle.ts";
import { CurrentTask, elsewhereNotice } from "./open/current.ts";
import type { OpenTask } from "./open/open-task.ts";
import { newProblems } from "./open/problems.ts";
import { outsideChanges } from "./open/side-effects.ts";
import type { Ports } from "./ports.ts";
import { pursue } from "./pursue.ts";
import { placeFor } from "./rehearsal/places.ts";
import { leftBehind } from "./review/left-behind.ts";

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
  private readonly ports: Ports;
  private readonly current: CurrentTask;
  private readonly listeners = new Set<() => void>();
  private queue: Promise<unknown> = Promise.resolve();
  private looking: Promise<void> = Promise.resolve();
  private nextLook?: Promise<void>;
  private refusal?: Notice & { seen?: string };
  private lastClick?: string;
  /** Whether the task was busy when this turn began. It counts as busy until the turn is over. */
  private wasBusy = false;
  private disposed = false;

  constructor(ports: Ports) {
    this.ports = ports;
    this.current = new CurrentTask(ports, {
      publish: () => this.isInTurn || this.publish(),
      later: async (open, job) => {
        await this.turn(async () => {
          // A finished task has let go of the lock, and may yet turn out to be committed.
          await this.current.refresh(this.current.open === open && open.task.acceptance !== undefined);
          if (this.current.open !== open || !this.current.isWriter) return;
          await job().catch((error) => {
            open.live.goal = undefined;
            throw error;
          });
          await pursue(open, ports);
        });
      },
    });
    void sweepStages().then(sweepCopies).catch(ports.log);
    this.ready = this.turn(async () => {
      await this.current.restore();
      await this.current.refresh(false);
    });
  }

  /**
   * Resolves once the intent is recorded, or to why it was refused.
   * `seen` is the value of `this.seen` that was on screen, or its start, and an intent about anything else is refused.
   */
  async dispatch(intent: Intent, seen?: string): Promise<Notice | undefined> {
    let copying: Promise<void> | undefined;
    const refusal = await this.turn(async () => {
      await this.current.refresh(true, intent.type === "takeOver").catch((error) => {
        // A task that no longer opens must not stand in the way of leaving it.
        if (!["new", "importContract", "reopen", "delete"].includes(intent.type)) throw error;
      });
      if (seen !== undefined) this.requireSeen(intent, seen);
      this.refusal = undefined;
      copying = (await handle(this.current, this.ports, intent))?.copying;
      // A file may have been waiting for its turn at review.
      if (this.current.isWriter) await this.open?.settle(false);
    });
    await copying;
    return refusal;
  }

  /** A hint that something may have changed. `everywhere` also looks for changes outside the contract. */
  async look(everywhere = false): Promise<void> {
    await this.turn(() => this.current.refresh(false));
    if (everywhere) await this.lookAround();
  }

  get open(): OpenTask | undefined {
    return this.current.open;
  }

  /** Names all that a click is about: the task's state, its files' bytes and any question that waits. */
  get seen(): string {
    if (!this.open) return "";
    const { task, disk, live } = this.open;
    const bytes =
      task.authorization || task.drafts.length ? [] : taskPaths(task).map((path) => disk.files.get(path)?.slice(0, 12));
    return `${[task.id, task.epoch, live.call?.id, live.undo?.length].join(":")}|${bytes.join(":")}`;
  }

  get notice(): Notice | undefined {
    if (this.current.elsewhere) return { text: elsewhereNotice, remedy: "takeOver" };
    if (this.refusal?.seen === this.moment && this.refusal) return this.refusal;
    const unwritten = this.open?.journal.unwritten;
    const unsaved = unwritten && `${unwritten.cause} Until then, a reload would lose the task's last steps.`;
    const text = [noticeOf(this.open?.task), unsaved].filter(Boolean).join("\n");
    return text ? { text } : undefined;
  }

  summary(): TaskSummary | undefined {
    const summary = this.open && summarize(this.open.task, this.open.disk, this.notice?.text, this.open.live.goal);
    return summary && { ...summary, busy: summary.busy || (this.isInTurn && this.wasBusy) };
  }

  onDidChange(listener: () => void): { dispose(): void } {
    this.listeners.add(listener);
    return { dispose: () => void this.listeners.delete(listener) };
  }

  /** Calls `act` now, and whenever what `select` gives is different as JSON. */
  watch<T>(select: (open: OpenTask | undefined) => T, act: (selected: T) => void): { dispose(): void } {
    let last: string | undefined;
    const update = () => {
      const selected = select(this.open);
      const key = JSON.stringify([selected]);
      if (key === last) return;
      last = key;
      act(selected);
    };
    update();
    return this.onDidChange(update);
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    await this.queue;
    await this.current.close();
  }

  /** A refusal stays on screen until the task moves on. */
  private get moment(): string {
    return `${this.open?.task.id}:${this.open?.task.epoch}`;
  }

  private requireSeen(intent: Intent, seen: string): void {
    const [click, earlier] = [JSON.stringify([intent, seen]), this.lastClick];
    this.lastClick = click;
    const task = this.open?.task;
    // These mean the same at any moment of their task. Stop must work while checks follow one another.
    const isTimeless =
      ["note", "tick", "addFiles", "dismissOutside", "include", "look", "allowRehearsals"].includes(intent.type) ||
      (intent.type === "stop" && task && isBusy(task));
    const holds = seen.endsWith("|") ? this.seen.startsWith(seen) : seen === this.seen;
    // Taking over is itself what changes the view.
    if (holds || intent.type === "takeOver" || (isTimeless && seen.startsWith(`${task?.id}:`))) return;
    const text = ["The task changed just before that click, so nothing was done.", noticeOf(task)]
      .filter(Boolean)
      .join(" ");
    throw click === earlier ? new Repeated(text) : new Refusal(text);
  }

  private turn(job: () => Promise<void>): Promise<Notice | undefined> {
    const done = this.queue.then(async () => {
      if (this.disposed) return { text: "The window is closing." };
      const before = this.moment;
      this.isInTurn = true;
      this.wasBusy = this.open !== undefined && isBusy(this.open.task);
      const notice = await job().then(
        () => undefined,
        (error) => this.refused(error),
      );
      await this.current.rest().catch(this.ports.log);
      this.isInTurn = false;
      if (this.open) this.open.live.problems = newProblems(this.open.task, this.open.live, this.ports.editor);
      // A session changes no file, and its end brings a look. Starting git now would only hold up its request.
      const isInSession = this.open && pendingStep(this.open.task)?.route === "session";
      if (before !== this.moment && !isInSession) void this.lookAround();
      this.publish();
      return notice;
    });
    this.queue = done.catch(this.ports.log);
    return done;
  }

  /** Asks git about the whole project, outside the queue. One look runs at a time, and all who ask meanwhile share the next. */
  private lookAround(): Promise<void> {
    const { log } = this.ports;
    const look = async () => {
      this.nextLook = undefined;
      const { open } = this;
      if (!open) return;
      const { drafts } = open.task;
      const [outside, byHand, uses] = await Promise.all([
        outsideChanges(open, log),
        unwrittenWork(open.task),
        leftBehind(open).catch(log),
        open.readProject(),
        // The sidebar says where a rehearsal would run. With rehearsals off, this is refused.
        !isFinished(open.task) && placeFor(open, this.ports, false).catch(() => {}),
      ]);
      const subjects = open.live.subjects ?? (await recentSubjects(open.task.root));
      const outlook = await commitOutlook(open).catch(log);
      Object.assign(open.live, outlook, { outside, byHand, subjects, leftBehind: uses && { drafts, ...uses } });
      open.publish();
      await recordFoundCommit(open);
    };
    this.nextLook ??= this.looking.then(look).catch(log);
    this.looking = this.nextLook;
    return this.nextLook;
  }

  private refused(error: unknown): Notice {
    const notice = { text: messageOf(error), remedy: error instanceof Refusal ? error.remedy : undefined };
    this.ports.log(error instanceof Error && !(error instanceof Refusal) ? `${error.stack}` : notice.text);
    if (!(error instanceof Repeated)) this.refusal = { ...notice, seen: this.moment };
    return notice;
  }

  private publish(): void {
    for (const listener of this.listeners) listener();
  }
}

/** The second half of a double click, which needs no explanation. */
class Repeated extends Refusal {}
