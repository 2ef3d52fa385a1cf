/** One next edit: its location, jumping to it, and applying it. */

import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";

/** An edit in the reply to `repofill/nextEdit`. */
export interface Item {
  text: string;
  range: lsp.Range;
  parts: lsp.TextEdit[];
  textDocument: lsp.OptionalVersionedTextDocumentIdentifier;
  command: lsp.Command;
  reason: string | null;
  remaining: number | null;
  searching: boolean;
}

export class Edit {
  readonly range: vscode.Range;
  readonly uri: vscode.Uri;
  /** Why the place has to be changed by hand. The edit then changes nothing. */
  readonly reason: string | undefined;
  /** How many places are left, such as "3" or "3+". A repeat has no count. */
  readonly placesLeft: string | undefined;
  /** The separate changes within the edit, for drawing its preview. */
  readonly parts: { range: vscode.Range; newText: string }[];

  constructor(
    private readonly item: Item,
    private readonly client: lsp.LanguageClient,
  ) {
    const { asRange, asUri } = client.protocol2CodeConverter;
    this.range = asRange(item.range);
    this.uri = asUri(item.textDocument.uri);
    this.reason = item.reason ?? undefined;
    this.placesLeft = item.remaining ? `${item.remaining}${item.searching ? "+" : ""}` : undefined;
    this.parts = item.parts.map(({ range, newText }) => ({ range: asRange(range), newText }));
  }

  isStale(): boolean {
    const wasOpen = typeof this.item.textDocument.version === "number";
    const isCurrent = vscode.workspace.textDocuments.some((document) => this.isIn(document));
    return !this.client.isRunning() || (wasOpen && !isCurrent);
  }

  /** Whether the edit is for this document, in any version. */
  concerns(document: vscode.TextDocument): boolean {
    return document.uri.toString() === this.uri.toString();
  }

  /** Whether the edit is for exactly this version of the document. */
  isIn(document: vscode.TextDocument): boolean {
    return document.version === this.item.textDocument.version && this.concerns(document);
  }

  isAtCursor(editor: vscode.TextEditor): boolean {
    const { line } = editor.selection.active;
    const { start, end } = this.range;
    return this.isIn(editor.document) && start.line <= line && line <= end.line;
  }

  isInView(editor: vscode.TextEditor): boolean {
    const { line } = this.range.start;
    return (
      this.isIn(editor.document) &&
      editor.visibleRanges.some(({ start, end }) => start.line <= line && line <= end.line)
    );
  }

  /** Whether Tab applies this edit. If not, Tab moves the cursor to it. */
  isAcceptedByTab(editor: vscode.TextEditor): boolean {
    return this.reason === undefined && this.isAtCursor(editor) && this.isInView(editor);
  }

  async goThere(from: vscode.TextEditor): Promise<vscode.TextEditor> {
    const editors = [from, ...vscode.window.visibleTextEditors];
    return await vscode.window.showTextDocument(this.uri, {
      viewColumn: editors.find(({ document }) => this.concerns(document))?.viewColumn,
      selection: new vscode.Range(this.range.start, this.range.start),
    });
  }

  /** Applies the edit. False if VS Code refuses it because the text has changed meanwhile. */
  async apply(editor: vscode.TextEditor): Promise<boolean> {
    return await editor.edit((builder) => {
      // `replace` would leave the new text selected, and Tab would then indent it.
      builder.delete(this.range);
      builder.insert(this.range.end, this.item.text);
    });
  }

  /** Tells the server the edit's outcome: by default, that it was applied or visited. */
  async report(command = this.item.command.command): Promise<void> {
    await this.client
      .sendRequest("workspace/executeCommand", { command, arguments: this.item.command.arguments })
      .catch((error) => this.client.error(`${command} failed.`, error));
  }
}
