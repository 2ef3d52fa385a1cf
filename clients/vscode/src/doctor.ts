/** Running `repofill doctor` on the server and the settings that the editor uses. */

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import * as vscode from "vscode";
import { tell } from "./messages";
import { serverSettings } from "./settings";

export async function checkInstallation(
  program: string | undefined,
  output: vscode.OutputChannel,
): Promise<void> {
  if (program === undefined) {
    return tell("repofill: the server was not found.", { Install: "repofill.install" });
  }
  const variables = Object.entries(serverSettings()).map(([name, value]) => [
    `REPOFILL_${name.toUpperCase()}`,
    typeof value === "string" ? value : JSON.stringify(value),
  ]);
  const env = { ...process.env, ...Object.fromEntries(variables), PYTHONIOENCODING: "utf-8" };
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  const parameters = folder ? ["doctor", `--root=${folder}`] : ["doctor"];
  const location = vscode.ProgressLocation.Notification;
  const options = { location, title: "repofill: checking the installation", cancellable: true };
  output.clear();
  output.show(true);
  await vscode.window.withProgress(options, (_, token) => {
    return new Promise<void>((resolve) => {
      const settings = { cwd: homedir(), env, windowsHide: true };
      const doctor = execFile(program, parameters, settings, (error, stdout, stderr) => {
        output.append(stdout + stderr || (error?.message ?? ""));
        resolve();
      });
      token.onCancellationRequested(() => doctor.kill());
    });
  });
}
