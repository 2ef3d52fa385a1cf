/** Finding programs. Never relative to the current folder, which may be a repository's. */

import { statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import { fileName, programIn, WINDOWS } from "./install/layout";
import { setUserSetting, userSetting } from "./settings";

/** The server inside a platform-specific package. This code runs from dist/. */
const BUNDLED = path.join(__dirname, "..", "server", "bin", fileName("repofill"));

/** The server's program. `root` is the folder that the extension installs into. */
export function findServer(root: string): string | undefined {
  const chosen = userSetting("serverPath");
  if (typeof chosen === "string" && chosen !== "") {
    return [expandHome(unquote(chosen))].find(isProgram);
  }
  return findDefaultServer(root);
}

export function findDefaultServer(root: string): string | undefined {
  return [BUNDLED, findProgram("repofill") ?? programIn(root, "repofill")].find(isProgram);
}

export async function locateServer(): Promise<void> {
  const files = await vscode.window.showOpenDialog({ title: "The repofill program" });
  if (files?.[0]) {
    await setUserSetting("serverPath", files[0].fsPath);
  }
}

export function findProgram(name: string): string | undefined {
  // pipx and uv install into ~/.local/bin, which a desktop session's PATH often lacks.
  const folders = [...(process.env.PATH ?? "").split(path.delimiter), expandHome("~/.local/bin")];
  return folders.map((folder) => path.join(folder, fileName(name))).find(isProgram);
}

/** Removes the quotes or escapes of a path pasted from a file manager or a terminal. */
export function unquote(text: string): string {
  const pasted = text.trim();
  const quoted = /^(["'])(.*)\1$/.exec(pasted)?.[2];
  return quoted ?? (WINDOWS ? pasted : pasted.replace(/\\(\W)/g, "$1"));
}

export function expandHome(file: string): string {
  return /^~[\\/]/.test(file) ? path.join(homedir(), file.slice(2)) : file;
}

function isProgram(file: string): boolean {
  try {
    return path.isAbsolute(file) && statSync(file).isFile();
  } catch {
    return false;
  }
}
