/** Asking for the next edit, going to it, and accepting it. */

import * as path from "node:path";
import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";
import { DiffView } from "./diff";
import { DOCUMENTS, type Server } from "./server";
import { wantsNextEdits } from "./settings";

const PAUSE_MILLISECONDS = 250;
// Between one Tab and the offer that follows it, another Tab would land in the code. It is ignored
// instead, for at most this long.
const FOLLOW_UP_MILLISECONDS = 1000;

/** As `repofill/nextEdit` gives it. */
interface Item {
  text: string;
  range: lsp.Range;
  textDocument: lsp.OptionalVersionedTextDocumentIdentifier;
  command: lsp.Command;
}

interface Edit {
  text: string;
  range: vscode.Range;
  uri: vscode.Uri;
  /** Null if the file wasn't open. */
  version: number | null;
  command: lsp.Command;
  client: lsp.LanguageClient;
}

/** With the cursor's place at the time. It lapses when the text changes or the cursor moves on. */
interface Request {
  editor: vscode.TextEditor;
  version: number;
  line: number;
  edit?: Edit;
}

export class NextEdits implements vscode.Disposable {
  private readonly view = new DiffView();
  private readonly listeners: vscode.Disposable[];
  private request: Request | undefined;
  private pause: NodeJS.Timeout | undefined;
  private followUp: NodeJS.Timeout | undefined;
  private hasKeys = false;

  constructor(private readonly server: Server) {
    this.listeners = [
      vscode.workspace.onDidChangeTextDocument((change) => this.onChange(change)),
      ...[
        server.onDidChange,
        vscode.window.onDidChangeActiveTextEditor,
        vscode.window.onDidChangeTextEditorSelection,
        vscode.window.onDidChangeTextEditorVisibleRanges,
        vscode.workspace.onDidChangeConfiguration,
      ].map((event) => event(() => this.draw())),
    ];
  }

  /** Accepts the edit if the cursor is at it, and otherwise goes there. */
  async advance(): Promise<void> {
    const request = this.currentRequest();
    if (request?.edit === undefined) {
      if (this.followUp === undefined) {
        // The key was pressed before VS Code heard that the offer had lapsed.
        await vscode.commands.executeCommand("tab");
      }
      return;
    }
    const { editor, edit } = request;
    const followUp = setTimeout(() => this.releaseTab(followUp), FOLLOW_UP_MILLISECONDS);
    this.followUp = followUp;
    try {
      if (isAtCursor(edit, editor) && isInView(edit, editor)) {
        this.request = undefined;
        await apply(edit, editor);
      } else {
        await goTo(edit, editor);
      }
      await this.ask();
    } finally {
      this.releaseTab(followUp);
    }
  }

  async dismiss(): Promise<void> {
    const edit = this.currentRequest()?.edit;
    this.request = undefined;
    this.draw();
    if (edit !== undefined) {
      await execute(edit, "repofill.nextEditDismissed");
    }
  }

  dispose(): void {
    clearTimeout(this.pause);
    clearTimeout(this.followUp);
    vscode.Disposable.from(this.view, ...this.listeners).dispose();
  }

  private onChange({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    if (contentChanges.length > 0 && document === vscode.window.activeTextEditor?.document) {
      clearTimeout(this.pause);
      this.pause = setTimeout(() => this.ask(), PAUSE_MILLISECONDS);
    }
    this.draw();
  }

  private releaseTab(followUp: NodeJS.Timeout): void {
    clearTimeout(followUp);
    if (this.followUp === followUp) {
      this.followUp = undefined;
      this.draw();
    }
  }

  private async ask(): Promise<void> {
    clearTimeout(this.pause);
    const editor = vscode.window.activeTextEditor;
    const client = this.server.client;
    if (editor === undefined || !client?.isRunning() || !isServed(editor.document)) {
      return;
    }
    const { document, selection } = editor;
    const request: Request = {
      editor,
      version: document.version,
      line: selection.active.line,
      // After a jump within the file, the diff stays up meanwhile.
      edit: this.currentRequest()?.edit,
    };
    this.request = request;
    const answer = await client
      .sendRequest<{ edits: Item[] }>("repofill/nextEdit", {
        textDocument: client.code2ProtocolConverter.asVersionedTextDocumentIdentifier(document),
        position: client.code2ProtocolConverter.asPosition(selection.active),
      })
      .catch((error) => client.error("Asking for the next edit failed.", error));
    const item = answer?.edits[0];
    request.edit = item && editFrom(item, client);
    this.draw();
  }

  private currentRequest(): Request | undefined {
    if (this.request !== undefined && hasLapsed(this.request)) {
      this.request = undefined;
    }
    return this.request;
  }

  private draw(): void {
    const { editor, edit } = this.currentRequest() ?? {};
    this.view.clear();
    this.claimKeys(edit !== undefined || this.followUp !== undefined);
    if (editor === undefined || edit === undefined) {
      return;
    }
    for (const other of vscode.window.visibleTextEditors) {
      if (isIn(edit, other.document)) {
        this.view.draw(other, edit.range, edit.text);
      }
    }
    const { line } = edit.range.start;
    if (isInView(edit, editor)) {
      this.view.label(editor, line, isAtCursor(edit, editor) ? "Tab accepts" : "Tab goes here");
    } else {
      const file = isIn(edit, editor.document) ? "line " : `${path.posix.basename(edit.uri.path)}:`;
      this.view.label(editor, editor.selection.active.line, `Tab goes to ${file}${line + 1}`);
    }
  }

  /** The bindings of Tab and Escape in package.json hold under this context key. */
  private claimKeys(wanted: boolean): void {
    if (wanted !== this.hasKeys) {
      this.hasKeys = wanted;
      void vscode.commands.executeCommand("setContext", "repofill.nextEditVisible", wanted);
    }
  }
}

function isServed(document: vscode.TextDocument): boolean {
  return vscode.languages.match(DOCUMENTS, document) > 0 && wantsNextEdits(document);
}

function editFrom({ text, range, textDocument, command }: Item, client: lsp.LanguageClient): Edit {
  return {
    text,
    range: client.protocol2CodeConverter.asRange(range),
    uri: client.protocol2CodeConverter.asUri(textDocument.uri),
    version: textDocument.version ?? null,
    command,
    client,
  };
}

function hasLapsed({ editor, version, line, edit }: Request): boolean {
  return (
    editor !== vscode.window.activeTextEditor ||
    editor.document.version !== version ||
    !editor.selection.isEmpty ||
    !(editor.selection.active.line === line || (edit && isAtCursor(edit, editor))) ||
    (edit !== undefined && isStale(edit)) ||
    !isServed(editor.document)
  );
}

function isStale(edit: Edit): boolean {
  const isCurrent = vscode.workspace.textDocuments.some((document) => isIn(edit, document));
  return !edit.client.isRunning() || (edit.version !== null && !isCurrent);
}

/** Whether the edit was made for this very version of the document. */
function isIn(edit: Edit, document: vscode.TextDocument): boolean {
  return document.version === edit.version && document.uri.toString() === edit.uri.toString();
}

function isAtCursor(edit: Edit, editor: vscode.TextEditor): boolean {
  const { line } = editor.selection.active;
  return (
    isIn(edit, editor.document) && edit.range.start.line <= line && line <= edit.range.end.line
  );
}

function isInView(edit: Edit, editor: vscode.TextEditor): boolean {
  const { line } = edit.range.start;
  return (
    isIn(edit, editor.document) &&
    editor.visibleRanges.some(({ start, end }) => start.line <= line && line <= end.line)
  );
}

async function goTo(edit: Edit, from: vscode.TextEditor): Promise<void> {
  const showing = [from, ...vscode.window.visibleTextEditors].find(
    ({ document }) => document.uri.toString() === edit.uri.toString(),
  );
  await vscode.window.showTextDocument(edit.uri, {
    viewColumn: showing?.viewColumn,
    selection: new vscode.Range(edit.range.start, edit.range.start),
  });
}

/** VS Code refuses the edit if the text has changed by the time that it arrives. */
async function apply(edit: Edit, editor: vscode.TextEditor): Promise<void> {
  const applied = await editor.edit((builder) => {
    // `replace` would leave the new text selected, and Tab would then indent it.
    builder.delete(edit.range);
    builder.insert(edit.range.end, edit.text);
  });
  if (applied) {
    await execute(edit, edit.command.command);
  }
}

async function execute({ client, command }: Edit, name: string): Promise<void> {
  await client
    .sendRequest("workspace/executeCommand", { command: name, arguments: command.arguments })
    .catch((error) => client.error(`${name} failed.`, error));
}
