/** Drawing an edit that has not been made, and the label that says what Tab will do. */

import * as vscode from "vscode";

const NO_BREAK_SPACE = "\u00a0";

export class DiffView implements vscode.Disposable {
  // A background would run on under the new text.
  private readonly oldText = vscode.window.createTextEditorDecorationType({
    color: new vscode.ThemeColor("errorForeground"),
    textDecoration: "line-through",
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
  });
  // `before`, so that at the end of a line it precedes the label.
  private readonly newText = vscode.window.createTextEditorDecorationType({
    before: {
      backgroundColor: new vscode.ThemeColor("diffEditor.insertedTextBackground"),
      color: new vscode.ThemeColor("editor.foreground"),
      margin: "0 0 0 2px",
    },
  });
  private readonly hint = vscode.window.createTextEditorDecorationType({
    after: {
      color: new vscode.ThemeColor("editorCodeLens.foreground"),
      fontStyle: "italic",
      margin: "0 0 0 3ch",
    },
  });
  private readonly types = [this.oldText, this.newText, this.hint];
  private readonly decorated = new Set<vscode.TextEditor>();

  draw(editor: vscode.TextEditor, range: vscode.Range, text: string): void {
    this.decorated.add(editor);
    editor.setDecorations(this.oldText, [range]);
    editor.setDecorations(this.newText, [
      {
        range: new vscode.Range(range.end, range.end),
        renderOptions: { before: { contentText: onOneLine(text) } },
      },
    ]);
  }

  label(editor: vscode.TextEditor, line: number, text: string): void {
    const { end } = editor.document.lineAt(line).range;
    this.decorated.add(editor);
    editor.setDecorations(this.hint, [
      { range: new vscode.Range(end, end), renderOptions: { after: { contentText: text } } },
    ]);
  }

  clear(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      for (const type of this.decorated.has(editor) ? this.types : []) {
        editor.setDecorations(type, []);
      }
    }
    this.decorated.clear();
  }

  dispose(): void {
    vscode.Disposable.from(...this.types).dispose();
  }
}

/** A decoration can't add lines, and drops the spaces at its ends. */
function onOneLine(text: string): string {
  return text.replace(/\r?\n[ \t]*/g, " ↵ ").replace(/\s/g, NO_BREAK_SPACE);
}
