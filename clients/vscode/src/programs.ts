/** Finding programs. Never relative to the current folder, which may be a repository's. */

import { statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import { usersOwn } from "./settings";

const WINDOWS = process.platform === "win32";
/** Only a platform's package has it. This code runs from dist/. */
const BUNDLED = path.join(__dirname, "..", "server", "bin", fileName("repofill"));

/** `environment` is the virtual environment that the extension may have installed it in. */
export function findServer(environment: string): string | undefined {
  const chosen = usersOwn("serverPath");
  if (typeof chosen === "string" && chosen !== "") {
    return [expandHome(chosen)].find(isProgram);
  }
  return [BUNDLED, findProgram("repofill") ?? programIn(environment, "repofill")].find(isProgram);
}

export function findProgram(name: string): string | undefined {
  // pipx and uv install into the last, which a desktop's PATH often lacks.
  const folders = [...(process.env.PATH ?? "").split(path.delimiter), expandHome("~/.local/bin")];
  return folders.map((folder) => path.join(folder, fileName(name))).find(isProgram);
}

export function programIn(environment: string, name: string): string {
  return path.join(environment, WINDOWS ? "Scripts" : "bin", fileName(name));
}

export function expandHome(file: string): string {
  return /^~[\\/]/.test(file) ? path.join(homedir(), file.slice(2)) : file;
}

function fileName(program: string): string {
  return WINDOWS ? `${program}.exe` : program;
}

function isProgram(file: string): boolean {
  try {
    return path.isAbsolute(file) && statSync(file).isFile();
  } catch {
    return false;
  }
}
