/** The times in which no ghost text appears by itself: a snooze, and just after a dismissal. */

import * as vscode from "vscode";

export const SNOOZE_MINUTES = 10;
const AFTER_DISMISSAL_MILLISECONDS = 3000;

export class Quiet implements vscode.Disposable {
  private readonly changes = new vscode.EventEmitter<void>();
  /** Fires when a snooze starts or ends. */
  readonly onDidChange = this.changes.event;
  private waking: NodeJS.Timeout | undefined;
  private dismissal = { line: -1, until: 0 };

  get isSnoozed(): boolean {
    return this.waking !== undefined;
  }

  holdsAt(position: vscode.Position): boolean {
    const { line, until } = this.dismissal;
    return this.isSnoozed || (position.line === line && Date.now() < until);
  }

  toggleSnooze(): Thenable<unknown> {
    clearTimeout(this.waking);
    this.waking = this.isSnoozed
      ? undefined
      : setTimeout(() => this.toggleSnooze(), SNOOZE_MINUTES * 60_000);
    this.changes.fire();
    return hide();
  }

  dismiss(): Thenable<unknown> {
    const line = vscode.window.activeTextEditor?.selection.active.line ?? -1;
    this.dismissal = { line, until: Date.now() + AFTER_DISMISSAL_MILLISECONDS };
    return hide();
  }

  dispose(): void {
    clearTimeout(this.waking);
    this.changes.dispose();
  }
}

function hide(): Thenable<unknown> {
  return vscode.commands.executeCommand("editor.action.inlineSuggest.hide");
}
