/** Showing messages, which may quote a repository's settings, as plain text. */

import * as vscode from "vscode";

/** VS Code draws no Markdown in messages but links, and a link can run a command. */
export function plain(message: string): string {
  return message.replace(/`([^`]+)`/g, '"$1"').replaceAll("](", "] (");
}

/** `commands` are by their buttons' labels. Without a button, a message is cut to one line. */
export async function tell(
  message: string,
  commands: Record<string, string>,
  calm = false,
): Promise<void> {
  const show = calm ? vscode.window.showInformationMessage : vscode.window.showWarningMessage;
  const chosen = await show(plain(message), ...Object.keys(commands));
  const command = chosen && commands[chosen];
  if (command) {
    await vscode.commands.executeCommand(command);
  }
}

/** A message that lasts until it is disposed of. Only one with a progress bar can be taken back. */
export function tellMeanwhile(message: string): vscode.Disposable {
  const ending = new vscode.EventEmitter<void>();
  const ended = new Promise<void>((resolve) => ending.event(resolve));
  const title = `${plain(message)} [Options…](command:repofill.showMenu)`;
  const location = vscode.ProgressLocation.Notification;
  void vscode.window.withProgress({ location, title, cancellable: true }, () => ended);
  return new vscode.Disposable(() => ending.fire());
}
