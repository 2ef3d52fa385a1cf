/**
 * One install, as a folder of files that its runner and every window share. Making the folder with
 * the next number is the lock: only one window can, and only once the last job has ended.
 */

import { spawn } from "node:child_process";
import * as fs from "node:fs";
import { homedir, uptime } from "node:os";
import * as path from "node:path";
import { currentBuild, numbered, numbersIn, read, remove } from "./layout";

export type Command = [program: string, ...parameters: string[]];

export interface Plan {
  /** A server goes into a new build. llama.cpp goes into the server that is in use. */
  what: "the server" | "llama.cpp";
  commands: Command[];
}

export type Outcome = "installed" | "withoutEngine" | "failed" | "cancelled" | "interrupted";

type Part = "plan" | "pid" | "log" | "cancel" | "outcome" | "reported";

// A runner starts, and obeys a cancel, in far less.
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

  /** False if another install came first. The runner outlives this window. */
  start(plan: Plan): boolean {
    const earlier = Job.latest(this.root);
    const isNext = Job.next(this.root).number === this.number && (!earlier || earlier.outcome());
    // With `recursive`, it gives nothing for a folder that was there.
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

  /** The whole lines so far. */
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

  /** Nothing while it runs. */
  outcome(): Outcome | undefined {
    // Asked first, since a runner writes its outcome and then ends.
    const isAlive = this.isAlive();
    const written = read(this.file("outcome")) as Outcome | undefined;
    return written || (isAlive ? undefined : this.isCancelled() ? "cancelled" : "interrupted");
  }

  /** Whether no window has yet told the user how it ended. */
  claimReport(): boolean {
    const isFirst = !fs.existsSync(this.file("reported"));
    this.write("reported", "");
    return isFirst;
  }

  /** For a job that did not switch to its build. */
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
    // In both cases the number now belongs to some other process.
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

/** Whether there was such a process, or for a negative number such a group. */
export function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}
