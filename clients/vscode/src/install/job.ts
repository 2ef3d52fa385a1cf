/**
 * One install, stored as a folder of files that its runner process and all windows share. Creating
 * the next numbered folder is the lock: only one window can, and only once the last job has ended.
 */

import { spawn } from "node:child_process";
import * as fs from "node:fs";
import { homedir, uptime } from "node:os";
import * as path from "node:path";
import { currentBuild, numbered, numbersIn, read, remove } from "./layout";

export type Command = [program: string, ...parameters: string[]];

export interface Plan {
  /** The server is installed into a new build, and llama.cpp into the server that is in use. */
  what: "the server" | "llama.cpp";
  commands: Command[];
}

export type Outcome = "installed" | "withoutEngine" | "failed" | "cancelled" | "interrupted";

type Part = "plan" | "pid" | "log" | "cancel" | "outcome" | "reported";

// How long a runner may take to start, or to obey a cancel, before it counts as dead.
const RESPONSE_MILLISECONDS = 15_000;

export class Job {
  readonly build: string;
  private readonly folder: string;

  constructor(
    private readonly root: string,
    readonly number: number,
  ) {
    this.build = numbered(root, "build", number);
    this.folder = numbered(root, "job", number);
  }

  static latest(root: string): Job | undefined {
    const [number] = numbersIn(root, "job");
    return number === undefined ? undefined : new Job(root, number);
  }

  static next(root: string): Job {
    return new Job(root, Math.max(0, ...numbersIn(root, "job"), ...numbersIn(root, "build")) + 1);
  }

  /** Starts a runner that outlives this window. False if another install came first. */
  start(plan: Plan): boolean {
    const earlier = Job.latest(this.root);
    const isNext = Job.next(this.root).number === this.number && (!earlier || earlier.outcome());
    // With `recursive`, mkdirSync returns undefined if the folder already existed.
    if (!isNext || fs.mkdirSync(this.folder, { recursive: true }) === undefined) {
      return false;
    }
    this.write("plan", JSON.stringify(plan));
    const log = fs.openSync(this.file("log"), "a");
    const script = path.join(__dirname, "runner.js");
    const runner = spawn(process.execPath, [script, this.root, String(this.number)], {
      cwd: homedir(),
      env: { ...process.env, ELECTRON_RUN_AS_NODE: "1" },
      detached: true,
      stdio: ["ignore", log, log],
      windowsHide: true,
    });
    runner.on("error", () => this.end("failed")).unref();
    fs.closeSync(log);
    this.write("pid", String(runner.pid));
    if (earlier) {
      void remove(earlier.folder);
    }
    return true;
  }

  plan(): Plan | undefined {
    return JSON.parse(read(this.file("plan")) || "null") ?? undefined;
  }

  /** The complete lines of the install's output so far. */
  log(): string[] {
    return (read(this.file("log")) ?? "").split(/\r?\n/).slice(0, -1);
  }

  cancel(): void {
    this.write("cancel", "");
  }

  isCancelled(): boolean {
    return fs.existsSync(this.file("cancel"));
  }

  end(outcome: Outcome): void {
    this.write("outcome", outcome);
  }

  /** How the job ended, or undefined while it is running. */
  outcome(): Outcome | undefined {
    // Check for life before reading the outcome, since a runner writes it and then exits.
    const isAlive = this.isAlive();
    const written = read(this.file("outcome")) as Outcome | undefined;
    return written || (isAlive ? undefined : this.isCancelled() ? "cancelled" : "interrupted");
  }

  /** Marks the outcome as shown to the user. True for the first window that does so. */
  claimReport(): boolean {
    const isFirst = !fs.existsSync(this.file("reported"));
    this.write("reported", "");
    return isFirst;
  }

  /** Deletes this job's build, unless it became the current one. */
  async removeUnusedBuild(): Promise<void> {
    if (currentBuild(this.root) !== this.build) {
      await remove(this.build);
    }
  }

  private isAlive(): boolean {
    const age = (file: string) =>
      Date.now() - (fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0);
    const pid = Number(read(this.file("pid")));
    if (!pid) {
      return age(this.folder) < RESPONSE_MILLISECONDS;
    }
    // In both of these cases, the process ID now belongs to some other process.
    const isFromEarlierBoot = age(this.file("pid")) > 1000 * uptime();
    const ignoresCancel = this.isCancelled() && age(this.file("cancel")) > RESPONSE_MILLISECONDS;
    return !isFromEarlierBoot && !ignoresCancel && signal(pid, 0);
  }

  private file(part: Part): string {
    return path.join(this.folder, part);
  }

  private write(part: Part, text: string): void {
    // A later job removes this one's folder.
    if (fs.existsSync(this.folder)) {
      fs.writeFileSync(this.file(part), text);
    }
  }
}

/** Signals a process, or a process group if `pid` is negative. False if there is none. */
export function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}
