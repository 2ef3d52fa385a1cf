/** Installing the server from a source that the user names, or pointing at one that is there. */

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import { createInterface } from "node:readline";
import * as vscode from "vscode";
import { expandHome, findProgram, findServer, programIn } from "./programs";
import { setUsersOwn } from "./settings";

type Command = [program: string, ...parameters: string[]];

// `py` is the launcher on Windows.
const PYTHONS = ["python3", "python", "py", "python3.14", "python3.13", "python3.12", "python3.11"];

// The installer's exit status when only llama.cpp is missing.
const WITHOUT_ENGINE = 3;

/** Whether it is now installed in `environment`. */
export async function installServer(
  environment: string,
  log: vscode.LogOutputChannel,
): Promise<boolean> {
  const source = await askForSource();
  if (source === undefined) {
    return false;
  }
  const commands = installCommands(source, environment);
  if (commands === undefined) {
    void vscode.window.showErrorMessage(
      "repofill: install uv, or Python 3.11 or later, and try again.",
    );
    return false;
  }
  const detail = [
    ...commands.map((command) => command.join(" ")),
    "This fetches llama.cpp prebuilt from its makers. Failing that it compiles it, which needs a C++ compiler and takes some minutes.",
  ].join("\n\n");
  if (
    !(await vscode.window.showInformationMessage(
      "Install the repofill server?",
      { modal: true, detail },
      "Run",
    ))
  ) {
    return false;
  }
  log.show(true);
  const status = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title: "repofill: installing the server" },
    () => runAll(commands, log),
  );
  if (status !== 0 && status !== WITHOUT_ENGINE) {
    void vscode.window.showErrorMessage("repofill: the install failed; the log says why.");
    return false;
  }
  await setUsersOwn("serverPath", undefined);
  const program = programIn(environment, "repofill");
  if (findServer(environment) !== program) {
    await setUsersOwn("serverPath", program);
  }
  if (status === WITHOUT_ENGINE) {
    void vscode.window.showWarningMessage(
      "repofill: installed without llama.cpp, so no local model can run; the log says why.",
    );
  }
  return true;
}

export async function locateServer(): Promise<void> {
  const files = await vscode.window.showOpenDialog({ title: "The repofill program" });
  if (files?.[0]) {
    await setUsersOwn("serverPath", files[0].fsPath);
  }
}

async function askForSource(): Promise<string | undefined> {
  const answer = await vscode.window.showInputBox({
    title: "repofill: install the server from",
    prompt: "The full path of your clone of repofill or of a wheel, or a git URL.",
    ignoreFocusOut: true,
    validateInput: (text) =>
      requirement(text)
        ? undefined
        : "Give the full path of a clone or a wheel, or a git URL such as https://…",
  });
  return answer === undefined ? undefined : requirement(answer);
}

/** Never a bare name: repofill is not on PyPI, so a package of that name would be a stranger's. */
function requirement(text: string): string | undefined {
  const source = expandHome(text.trim());
  if (/^(git\+)?(https|ssh|file):\/\/\S+$/.test(source)) {
    return source.startsWith("git+") || source.endsWith(".whl") ? source : `git+${source}`;
  }
  const proof = source.endsWith(".whl") ? source : path.join(source, "server", "repofill");
  return path.isAbsolute(source) && existsSync(proof) ? source : undefined;
}

/** repofill goes in alone, and then its own installer chooses how to get llama.cpp. */
function installCommands(source: string, environment: string): Command[] | undefined {
  const create = createEnvironment(environment);
  const python = programIn(environment, "python");
  return (
    create && [
      create,
      [python, "-P", "-m", "pip", "install", "--quiet", "--no-deps", source],
      [python, "-P", "-m", "repofill.installer"],
    ]
  );
}

function createEnvironment(environment: string): Command | undefined {
  const uv = findProgram("uv");
  if (uv) {
    return [uv, "venv", "--clear", "--seed", "--no-project", "--python", ">=3.11", environment];
  }
  const python = PYTHONS.map(findProgram).find(isRecentPython);
  return python ? [python, "-P", "-m", "venv", "--clear", environment] : undefined;
}

/** macOS's own is too old, and pyenv has a shim for each version that is not in use. */
function isRecentPython(program: string | undefined): boolean {
  const check = ["-I", "-c", "import sys; assert sys.version_info >= (3, 11)"];
  return !!program && spawnSync(program, check, { cwd: homedir(), windowsHide: true }).status === 0;
}

/** Gives the exit status of the last one that ran. */
async function runAll(commands: Command[], log: vscode.LogOutputChannel): Promise<unknown> {
  for (const [program, ...parameters] of commands) {
    log.info([program, ...parameters].join(" "));
    const child = spawn(program, parameters, {
      cwd: homedir(),
      stdio: ["ignore", "pipe", "pipe"],
      windowsHide: true,
    });
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on("line", (line) => log.info(line));
    }
    const [code] = await once(child, "close").catch((error) => [log.error(error)]);
    if (code !== 0) {
      return code;
    }
  }
  return 0;
}
