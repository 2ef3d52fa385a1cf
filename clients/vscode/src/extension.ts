/** Wires the commands and the status item to the server. */

import * as vscode from "vscode";
import { ContextView } from "./context";
import { FileStatus } from "./fileStatus";
import { installServer, locateServer } from "./install";
import { chooseModel } from "./models";
import { NextEdits } from "./nextEdit";
import { search, searchLikeSelection } from "./search";
import { Server } from "./server";
import { StatusItem } from "./status";

let server: Server | undefined;

export function activate(extension: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("repofill", { log: true });
  const environment = vscode.Uri.joinPath(extension.globalStorageUri, "server").fsPath;
  const running = new Server(environment, log);
  const file = new FileStatus(running);
  const status = new StatusItem(running, file);
  const context = new ContextView(running);
  const nextEdits = new NextEdits(running);
  const commands: Record<string, () => unknown> = {
    toggle: () => file.toggle("everywhere"),
    toggleLanguage: () => file.toggle("language"),
    switchOn: () => file.switchOn(),
    openSetting: () => file.openSetting(),
    suggest: () => vscode.commands.executeCommand("editor.action.inlineSuggest.trigger"),
    advanceNextEdit: () => nextEdits.advance(),
    dismissNextEdit: () => nextEdits.dismiss(),
    showContext: () => context.show(),
    search: () => search(running),
    searchLikeSelection: () => searchLikeSelection(running),
    chooseModel: () => chooseModel(running.program),
    restart: () => running.restart(),
    openLog: () => log.show(),
    install: async () => (await installServer(environment, log)) && running.restart(),
    locate: locateServer,
    showMenu: () => status.showMenu(),
  };
  extension.subscriptions.push(
    log,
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
