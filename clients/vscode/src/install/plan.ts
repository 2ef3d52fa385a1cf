/** Turns the source that the user names into the commands that install the server. */

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import { expandHome, findProgram, unquote } from "../programs";
import type { Command } from "./job";
import { programIn } from "./layout";

// `py` is the launcher on Windows.
const PYTHONS = ["python3", "python", "py", "python3.14", "python3.13", "python3.12", "python3.11"];
// git's short form of an SSH address. A host of one letter would be a Windows drive.
const SCP_ADDRESS = /^((?:[\w.-]+@)?[\w.-]{2,}):(?!\/\/)\/?(\S+)$/;

/** A source as a pip requirement. Never a bare name: on PyPI, repofill would be a stranger's. */
export function requirement(text: string): string | undefined {
  const source = expandHome(unquote(text)).replace(SCP_ADDRESS, "ssh://$1/$2");
  if (/^(git\+)?(https|ssh|file):\/\/\S+$/.test(source)) {
    return source.startsWith("git+") || source.endsWith(".whl") ? source : `git+${source}`;
  }
  const proof = source.endsWith(".whl") ? source : path.join(source, "server", "repofill");
  return path.isAbsolute(source) && existsSync(proof) ? source : undefined;
}

/**
 * The commands that install repofill alone, run its installer for the dependencies, and check that
 * it starts. llama.cpp is copied from the `replaced` server if possible. Undefined without Python.
 */
export function installCommands(
  source: string,
  build: string,
  replaced: string | undefined,
): Command[] | undefined {
  const create = createEnvironment(build);
  const python = programIn(build, "python");
  return (
    create && [
      create,
      [python, "-P", "-m", "pip", "install", "--quiet", "--no-deps", source],
      [python, "-P", "-m", "repofill.installer", ...(replaced ? [`--replaces=${replaced}`] : [])],
      [programIn(build, "repofill"), "--version"],
    ]
  );
}

function createEnvironment(build: string): Command | undefined {
  const uv = findProgram("uv");
  if (uv) {
    return [uv, "venv", "--seed", "--no-project", "--python", ">=3.11", build];
  }
  const python = PYTHONS.map(findProgram).find(isRecentPython);
  return python ? [python, "-P", "-m", "venv", build] : undefined;
}

/** Whether this runs Python 3.11 or later. macOS's own is older, and pyenv shims may not run. */
function isRecentPython(program: string | undefined): boolean {
  const check = ["-I", "-c", "import sys; assert sys.version_info >= (3, 11)"];
  return !!program && spawnSync(program, check, { cwd: homedir(), windowsHide: true }).status === 0;
}
