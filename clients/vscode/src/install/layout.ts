/**
 * The folder that the extension installs into, as `repofill/installer/builds.py` describes it. This
 * module must not import `vscode`, which the runner process doesn't have.
 */

import * as fs from "node:fs";
import * as path from "node:path";

export const WINDOWS = process.platform === "win32";

export function fileName(program: string): string {
  return WINDOWS ? `${program}.exe` : program;
}

export function programIn(environment: string, name: string): string {
  return path.join(environment, WINDOWS ? "Scripts" : "bin", fileName(name));
}

export function numbered(root: string, kind: "build" | "job", number: number): string {
  return path.join(root, `${kind}-${number}`);
}

/** The numbers of the existing builds or jobs, the highest first. */
export function numbersIn(root: string, kind: "build" | "job"): number[] {
  return (fs.existsSync(root) ? fs.readdirSync(root) : [])
    .map((name) => Number(new RegExp(`^${kind}-(\\d+)$`).exec(name)?.[1]))
    .filter((number) => number > 0)
    .sort((one, other) => other - one);
}

/** The build that `bin/repofill` runs. An earlier release's server has none. */
export function currentBuild(root: string): string | undefined {
  const launcherIn = (environment: string) => read(programIn(environment, "repofill"));
  const pointer = launcherIn(root);
  return numbersIn(root, "build")
    .map((number) => numbered(root, "build", number))
    .find((build) => pointer !== undefined && launcherIn(build) === pointer);
}

/** Points `bin/repofill` at a build. If that fails, it runs what it ran before. */
export function switchTo(build: string): void {
  const pointer = programIn(path.dirname(build), "repofill");
  const next = `${pointer}.new`;
  fs.mkdirSync(path.dirname(pointer), { recursive: true });
  fs.rmSync(next, { force: true });
  if (WINDOWS) {
    fs.copyFileSync(programIn(build, "repofill"), next);
    // A running program can be renamed, but not replaced.
    if (fs.existsSync(pointer)) {
      fs.renameSync(pointer, `${pointer}.${process.pid}.old`);
    }
  } else {
    fs.symlinkSync(programIn(build, "repofill"), next);
  }
  fs.renameSync(next, pointer);
}

/** Deletes a folder, ignoring errors. A later install's cleanup removes leftover builds. */
export async function remove(folder: string): Promise<void> {
  await fs.promises.rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
}

export function read(file: string): string | undefined {
  try {
    return fs.readFileSync(file, "utf8");
  } catch {
    return undefined;
  }
}
