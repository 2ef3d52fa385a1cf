/** Shows why a place has to be edited by hand, for as long as the user works there. */

import * as vscode from "vscode";
import { asText, plain } from "../messages";

// The reason is hidden once the cursor is further away than this. A call may span several lines.
const NEAR_LINES = 10;

export class Reason implements vscode.Disposable {
  // The reason is also in the status bar, since the end of a long line may be off screen.
  private readonly status = vscode.window.createStatusBarItem(
    "reason",
    vscode.StatusBarAlignment.Left,
  );
  private readonly lineEnd = vscode.window.createTextEditorDecorationType({
    after: { color: new vscode.ThemeColor("editorWarning.foreground"), margin: "0 0 0 3ch" },
  });
  private shown: { editor: vscode.TextEditor; offset: number; text: string } | undefined;

  constructor() {
    this.status.name = "repofill: Change by Hand";
    this.status.backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");
  }

  show(editor: vscode.TextEditor, place: vscode.Position, reason: string): void {
    this.clear();
    const text = `By hand: ${plain(reason)}`;
    this.shown = { editor, offset: editor.document.offsetAt(place), text };
    this.status.text = asText(text);
    this.status.show();
  }

  isShown(): boolean {
    return this.shown !== undefined;
  }

  /** The line for a label: `line`, or a neighbour if the reason is already shown on it. */
  freeLineAt(line: number): number {
    const { shown } = this;
    if (shown === undefined || shown.editor.document.positionAt(shown.offset).line !== line) {
      return line;
    }
    return line + 1 < shown.editor.document.lineCount ? line + 1 : Math.max(0, line - 1);
  }

  follow({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    const shown = this.shown;
    if (shown?.editor.document === document) {
      for (const { rangeOffset, rangeLength, text } of contentChanges) {
        if (rangeOffset + rangeLength <= shown.offset) {
          shown.offset += text.length - rangeLength;
        } else {
          shown.offset = Math.min(shown.offset, rangeOffset);
        }
      }
    }
  }

  draw(): void {
    if (this.shown === undefined) {
      return;
    }
    const { editor, offset, text } = this.shown;
    const { end } = editor.document.lineAt(editor.document.positionAt(offset)).range;
    const isNear = Math.abs(editor.selection.active.line - end.line) <= NEAR_LINES;
    if (editor === vscode.window.activeTextEditor && isNear) {
      editor.setDecorations(this.lineEnd, [
        { range: new vscode.Range(end, end), renderOptions: { after: { contentText: text } } },
      ]);
    } else {
      this.clear();
    }
  }

  clear(): void {
    if (this.shown && vscode.window.visibleTextEditors.includes(this.shown.editor)) {
      this.shown.editor.setDecorations(this.lineEnd, []);
    }
    this.shown = undefined;
    this.status.hide();
  }

  dispose(): void {
    vscode.Disposable.from(this.status, this.lineEnd).dispose();
  }
}
