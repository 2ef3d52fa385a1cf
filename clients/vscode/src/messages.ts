/** Showing messages, which may quote a repository's settings, as plain text. */

import * as vscode from "vscode";

/** A message's buttons: for each label, a command's id or a function. */
export type Buttons = Record<string, string | (() => unknown)>;

/** Makes a message plain text. VS Code would render its links, which can run commands. */
export function plain(message: string): string {
  return message.replace(/`([^`]+)`/g, '"$1"').replaceAll("](", "] (");
}

/** Escapes `$(name)`, which a picker or the status bar would draw as an icon. */
export function asText(text: string): string {
  return text.replace(/\$\([a-z\d-]+(~[a-z]+)?\)/gi, "\\$&");
}

/** Shows a warning, or information if `isInfo`. Without a button, VS Code cuts it to one line. */
export async function tell(message: string, buttons: Buttons, isInfo = false): Promise<void> {
  const show = isInfo ? vscode.window.showInformationMessage : vscode.window.showWarningMessage;
  await Failure.hiding;
  await press(buttons, await show(plain(message), ...Object.keys(buttons)));
}

/** An error message, which stays on screen until the user closes it or the failure ends. */
export class Failure {
  /** The pending command that hides all toasts. New messages await it, or it would hide them. */
  static hiding: Thenable<unknown> = Promise.resolve();
  private static readonly onScreen = new Set<Failure>();
  private current: { message: string; buttons: Buttons } | undefined;
  private displays = 0;

  /** Shows the message, unless it is the one that was last shown for this failure. */
  show(message: string, buttons: Buttons): void {
    if (message !== this.current?.message) {
      this.clear();
      this.current = { message, buttons };
      void this.display();
    }
  }

  clear(): void {
    this.current = undefined;
    if (Failure.onScreen.delete(this)) {
      // An extension can't close one message, so hide all toasts and show the other failures again.
      Failure.hiding = vscode.commands.executeCommand("notifications.hideToasts");
      for (const other of Failure.onScreen) {
        void other.display();
      }
    }
  }

  private async display(): Promise<void> {
    const display = ++this.displays;
    Failure.onScreen.add(this);
    await Failure.hiding;
    if (this.current === undefined || display !== this.displays) {
      return;
    }
    const { message, buttons } = this.current;
    // Showing a message closes any earlier one with the same text.
    const chosen = await vscode.window.showErrorMessage(plain(message), ...Object.keys(buttons));
    if (display === this.displays) {
      Failure.onScreen.delete(this);
    }
    await press(buttons, chosen);
  }
}

async function press(buttons: Buttons, label: string | undefined): Promise<void> {
  const action = label && buttons[label];
  if (action) {
    await (typeof action === "string" ? vscode.commands.executeCommand(action) : action());
  }
}
