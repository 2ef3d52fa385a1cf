/** Ignores Tab between next edits, so that an extra press doesn't insert a tab into the code. */

import * as vscode from "vscode";

// Tab is ignored while the next offer is awaited, unless the server takes longer than this.
const WAIT_MILLISECONDS = 5000;
// After the last edit or at a place to edit by hand, Tab is ignored until unpressed for this long.
const STOP_MILLISECONDS = 1500;

export class TabGuard implements vscode.Disposable {
  private state: "free" | "stepping" | "waiting" | "stopped" = "free";
  private landing:
    | { editor: vscode.TextEditor; version: number; cursor: vscode.Position }
    | undefined;
  private timer: NodeJS.Timeout | undefined;
  /** The label to show while Tab is being ignored. */
  message: string | undefined;

  constructor(private readonly onRelease: () => void) {}

  /** Ignores Tab during an accept, jump or skip, and from then until the next offer. */
  async during(step: () => Promise<void>): Promise<void> {
    this.enter("stepping");
    try {
      await step();
    } finally {
      const editor = vscode.window.activeTextEditor;
      this.landing = editor && {
        editor,
        version: editor.document.version,
        cursor: editor.selection.active,
      };
      this.wait();
    }
  }

  wait(message?: string): void {
    this.enter("waiting", WAIT_MILLISECONDS, message);
  }

  stop(message?: string): void {
    this.enter("stopped", STOP_MILLISECONDS, message);
  }

  release(): void {
    this.enter("free");
  }

  /** Whether the user has neither typed nor moved since the last accept, jump or skip. */
  isAtLanding(): boolean {
    const editor = vscode.window.activeTextEditor;
    return (
      editor !== undefined &&
      editor === this.landing?.editor &&
      editor.document.version === this.landing.version &&
      editor.selection.isEmpty &&
      editor.selection.active.isEqual(this.landing.cursor)
    );
  }

  isWaiting(): boolean {
    return this.state === "waiting" && this.isAtLanding();
  }

  ignoresTab(): boolean {
    return this.state === "stepping" || (this.state !== "free" && this.isAtLanding());
  }

  noteIgnoredTab(): void {
    if (this.state === "stopped") {
      this.timer?.refresh();
    }
  }

  dispose(): void {
    clearTimeout(this.timer);
  }

  private enter(state: TabGuard["state"], milliseconds?: number, message?: string): void {
    clearTimeout(this.timer);
    this.state = state;
    this.message = message;
    if (milliseconds !== undefined) {
      this.timer = setTimeout(() => {
        this.release();
        this.onRelease();
      }, milliseconds);
    }
  }
}
