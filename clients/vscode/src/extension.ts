/** Wires the commands and the status item to the server. */

import * as vscode from "vscode";
import { ContextView } from "./context";
import { checkInstallation } from "./doctor";
import { FileRenames } from "./fileRenames";
import { FileStatus } from "./fileStatus";
import { Installer } from "./install/installer";
import { chooseModel } from "./models";
import { NextEdits } from "./nextEdit/chain";
import { locateServer } from "./programs";
import { Quiet } from "./quiet";
import { search, searchLikeSelection } from "./search";
import { Server } from "./server";
import { StatusItem } from "./status";
import { Toggles } from "./toggles";

let server: Server | undefined;

export function activate(extension: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("repofill", { log: true });
  const report = vscode.window.createOutputChannel("repofill doctor");
  const root = vscode.Uri.joinPath(extension.globalStorageUri, "server").fsPath;
  const quiet = new Quiet();
  const renames = new FileRenames();
  const running = new Server(root, log, quiet, renames);
  const installer = new Installer(root, running, log, extension.globalState);
  const file = new FileStatus(running);
  const toggles = new Toggles(running, file);
  const status = new StatusItem(running, file, installer, quiet);
  const context = new ContextView(running);
  const nextEdits = new NextEdits(running);
  const commands: Record<string, () => unknown> = {
    toggle: () => toggles.everywhere(),
    toggleLanguage: () => toggles.language(),
    snooze: () => quiet.toggleSnooze(),
    dismiss: () => quiet.dismiss(),
    switchOn: () => toggles.switchOnHere(),
    openSetting: () => file.openSetting(),
    suggest: () => vscode.commands.executeCommand("editor.action.inlineSuggest.trigger"),
    advanceNextEdit: () => nextEdits.advance(),
    dismissNextEdit: () => nextEdits.dismiss(),
    skipNextEdit: () => nextEdits.skip(),
    bringBackNextEdit: () => nextEdits.bringBack(),
    showContext: () => context.show(),
    search: () => search(running),
    searchLikeSelection: () => searchLikeSelection(running),
    chooseModel: () => chooseModel(running),
    restart: () => running.restart(),
    openLog: () => log.show(),
    install: () => installer.installServer(),
    installEngine: () => installer.installEngine(),
    cancelInstall: () => installer.cancel(),
    doctor: () => checkInstallation(running.program, report),
    locate: locateServer,
    showMenu: () => status.showMenu(),
  };
  extension.subscriptions.push(
    log,
    report,
    installer,
    quiet,
    renames,
    toggles,
    file,
    status,
    context,
    nextEdits,
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`repofill.${name}`, run),
    ),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("repofill.serverPath")) {
        void running.restart();
      } else if (change.affectsConfiguration("repofill")) {
        void running.applySettings();
      }
    }),
  );
  server = running;
  void running.restart();
}

export function deactivate(): Promise<void> | undefined {
  return server?.stop();
}
