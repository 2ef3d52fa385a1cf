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
  private askedAt: vscode.Position | undefined;

  get isSnoozed(): boolean {
    return this.waking !== undefined;
  }

  /** Where the user has asked by hand, VS Code may ask again by itself, and needs the same answer. */
  allows(position: vscode.Position, isManual: boolean): boolean {
    this.askedAt = isManual || this.askedAt?.isEqual(position) ? position : undefined;
    const { line, until } = this.dismissal;
    const holds = this.isSnoozed || (position.line === line && Date.now() < until);
    return !holds || this.askedAt !== undefined;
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
    this.askedAt = undefined;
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
