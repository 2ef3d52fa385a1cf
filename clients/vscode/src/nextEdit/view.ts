/** Draws the preview of a next edit, and the label that says what Tab will do. */

import * as vscode from "vscode";

const NO_BREAK_SPACE = "\u00a0";
// Matches an editor where the menu, ghost text or a snippet uses Tab. No API tells that, so CSS
// hides the label instead. If VS Code renames these classes, the label just stays visible.
const TAB_IS_TAKEN = `.monaco-editor:is(:not(.focused), :has(
  .suggest-widget.visible, .ghost-text-decoration, .ghost-text-decoration-preview, .ghost-text,
  .snippet-placeholder
))`;

export class DiffView implements vscode.Disposable {
  // The old text has no background colour, which would extend under the new text.
  private readonly oldText = vscode.window.createTextEditorDecorationType({
    color: new vscode.ThemeColor("errorForeground"),
    textDecoration: "line-through",
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
  });
  // The new text is a `before` decoration, so that at the end of a line it precedes the label.
  private readonly newText = vscode.window.createTextEditorDecorationType({
    before: {
      backgroundColor: new vscode.ThemeColor("diffEditor.insertedTextBackground"),
      color: new vscode.ThemeColor("editor.foreground"),
      margin: "0 0 0 2px",
    },
  });
  // VS Code copies `textDecoration` into CSS unescaped. A rule nested there must mention `&`.
  private readonly hint = vscode.window.createTextEditorDecorationType({
    textDecoration: `none; ${TAB_IS_TAKEN}:not(&) { --repofill-label: none }`,
    after: {
      textDecoration: "none; display: var(--repofill-label, inline)",
      color: new vscode.ThemeColor("editorCodeLens.foreground"),
      fontStyle: "italic",
      margin: "0 0 0 3ch",
    },
  });
  private readonly types = [this.oldText, this.newText, this.hint];
  private readonly decorated = new Set<vscode.TextEditor>();

  draw(editor: vscode.TextEditor, parts: { range: vscode.Range; newText: string }[]): void {
    this.decorated.add(editor);
    editor.setDecorations(
      this.oldText,
      parts.map(({ range }) => range),
    );
    editor.setDecorations(
      this.newText,
      parts.map(({ range, newText }) => ({
        range: new vscode.Range(range.end, range.end),
        renderOptions: { before: { contentText: onOneLine(newText) } },
      })),
    );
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

/** Fits text into a decoration, which can't add lines and drops the spaces at its ends. */
function onOneLine(text: string): string {
  return text.replace(/\r?\n[ \t]*/g, " ↵ ").replace(/\s/g, NO_BREAK_SPACE);
}
