/** `node runner.js ROOT NUMBER` runs a job, in a process that a window's reload doesn't end. */

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Command, Job, type Outcome, signal } from "./job";
import { remove, switchTo, WINDOWS } from "./layout";

// The exit status of `repofill.installer` when only llama.cpp is missing.
const WITHOUT_ENGINE = 3;
const POLL_MILLISECONDS = 200;
const GRACE_MILLISECONDS = 2000;

async function main(job: Job): Promise<void> {
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(name, () => job.cancel());
  }
  // Collect the temporary files that a killed pip leaves. On Windows their paths would be too long.
  const scratch = mkdtempSync(path.join(tmpdir(), "repofill-"));
  if (!WINDOWS) {
    process.env.TMPDIR = scratch;
  }
  const outcome = await runAll(job).catch((error): Outcome => {
    console.log(`repofill: ${error.message}`);
    return "failed";
  });
  await Promise.all([remove(scratch), job.removeUnusedBuild()]);
  job.end(outcome);
}

async function runAll(job: Job): Promise<Outcome> {
  const plan = job.plan();
  let outcome: Outcome = "installed";
  for (const command of plan?.commands ?? []) {
    const status = await run(command, job);
    if (job.isCancelled()) {
      return "cancelled";
    }
    if (status === WITHOUT_ENGINE && command.includes("repofill.installer")) {
      outcome = "withoutEngine";
    } else if (status !== 0) {
      return "failed";
    }
  }
  if (plan?.what === "the server") {
    switchTo(job.build);
  }
  return outcome;
}

/** Runs one command. Returns its exit status, or null if it was killed. */
async function run([program, ...parameters]: Command, job: Job): Promise<number | null> {
  console.log([program, ...parameters].join(" "));
  // A detached child leads its own process group, so that cancelling can kill all it started.
  const child = spawn(program, parameters, {
    detached: !WINDOWS,
    stdio: ["ignore", "inherit", "inherit"],
    windowsHide: true,
  });
  const exited = once(child, "exit");
  while (!(await Promise.race([exited, sleep(POLL_MILLISECONDS)]))) {
    if (job.isCancelled() && child.pid !== undefined) {
      await killTree(child.pid);
    }
  }
  return child.exitCode;
}

async function killTree(pid: number): Promise<void> {
  if (WINDOWS) {
    const taskkill = path.join(process.env.SystemRoot ?? "C:\\Windows", "System32", "taskkill.exe");
    spawnSync(taskkill, ["/pid", String(pid), "/t", "/f"], { windowsHide: true });
    return;
  }
  // SIGTERM first: Ninja's compilers have their own process groups, so only Ninja can end them.
  signal(-pid, "SIGTERM");
  const deadline = Date.now() + GRACE_MILLISECONDS;
  while (signal(-pid, 0) && Date.now() < deadline) {
    await sleep(POLL_MILLISECONDS);
  }
  signal(-pid, "SIGKILL");
}

const [root = "", number] = process.argv.slice(2);
void main(new Job(root, Number(number)));
