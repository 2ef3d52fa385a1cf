/** Requests next edits, and handles the keys that accept, skip and dismiss them. */

import * as path from "node:path";
import * as vscode from "vscode";
import { DOCUMENTS, type Server } from "../server";
import { wantsNextEdits } from "../settings";
import { Edit, type Item } from "./edit";
import { Errors } from "./errors";
import { Reason } from "./reason";
import { TabGuard } from "./tabGuard";
import { DiffView } from "./view";

const PAUSE_MILLISECONDS = 250;
// Delays before asking again while the server is still searching: none while it searches the most
// likely files, a few for each request, and a second while it searches the rest in the background.
const STEP_MILLISECONDS = 0;
const SEARCH_MILLISECONDS = 1000;

interface Answer {
  edits: Item[];
  searching?: boolean;
  inSteps?: boolean;
}

interface RequestOptions {
  /** The text just changed. Ask again when the cursor moves, as a name may be half typed. */
  isAfterChange?: boolean;
  /** The user has just been taken to a place that has to be changed by hand. */
  isAtReason?: boolean;
  bringBack?: boolean;
}

/** A request for a next edit, with the document's version and cursor line at the time. */
interface Request extends RequestOptions {
  editor: vscode.TextEditor;
  version: number;
  line: number;
  edit?: Edit;
}

export class NextEdits implements vscode.Disposable {
  private readonly view = new DiffView();
  private readonly reason = new Reason();
  private readonly guard = new TabGuard(() => this.draw());
  private readonly listeners: vscode.Disposable[];
  private readonly contextKeys = new Map<string, boolean>();
  private request: Request | undefined;
  private pause: NodeJS.Timeout | undefined;

  constructor(private readonly server: Server) {
    this.listeners = [
      new Errors(server, () => this.askSoon({})),
      vscode.workspace.onDidChangeTextDocument((change) => this.onChange(change)),
      vscode.window.onDidChangeActiveTextEditor(() => this.onMove()),
      vscode.window.onDidChangeTextEditorSelection(() => this.onMove()),
      ...[
        server.onDidChange,
        vscode.window.onDidChangeTextEditorVisibleRanges,
        vscode.workspace.onDidChangeConfiguration,
      ].map((event) => event(() => this.draw())),
    ];
  }

  /** Accepts the edit if the cursor is at it, and otherwise goes there. */
  async advance(): Promise<void> {
    const [editor, edit] = [vscode.window.activeTextEditor, this.currentEdit()];
    if (this.guard.ignoresTab()) {
      this.guard.noteIgnoredTab();
    } else if (editor === undefined || edit === undefined || !this.isTabFree(editor)) {
      // The offer expired before VS Code updated its key bindings, so act as a normal Tab.
      await vscode.commands.executeCommand("tab");
    } else if (edit.isAcceptedByTab(editor)) {
      await this.step({}, async () => {
        if (await edit.apply(editor)) {
          void edit.report();
        }
      });
    } else {
      await this.step({ isAtReason: edit.reason !== undefined }, async () => {
        const there = await edit.goThere(editor);
        if (edit.reason !== undefined) {
          this.request = undefined;
          this.reason.show(there, edit.range.start, edit.reason);
          void edit.report();
        }
      });
    }
  }

  async skip(): Promise<void> {
    const edit = this.currentEdit();
    if (edit !== undefined) {
      this.request = undefined;
      await this.step({}, () => edit.report("repofill.nextEditSkipped"));
    }
  }

  async bringBack(): Promise<void> {
    await this.step({ bringBack: true }, async () => {
      this.request = undefined;
      await vscode.commands.executeCommand("hideSuggestWidget");
    });
  }

  async dismiss(): Promise<void> {
    const edit = this.currentEdit();
    clearTimeout(this.pause);
    this.request = undefined;
    this.guard.release();
    this.reason.clear();
    this.draw();
    await edit?.report("repofill.nextEditDismissed");
  }

  dispose(): void {
    clearTimeout(this.pause);
    vscode.Disposable.from(this.view, this.reason, this.guard, ...this.listeners).dispose();
  }

  private async step(options: RequestOptions, action: () => Promise<void>): Promise<void> {
    this.reason.clear();
    await this.guard.during(action);
    await this.ask(options);
  }

  private onChange(change: vscode.TextDocumentChangeEvent): void {
    const { document, contentChanges } = change;
    const matters =
      document === vscode.window.activeTextEditor?.document ||
      this.request?.edit?.concerns(document);
    if (contentChanges.length > 0 && matters) {
      this.request = undefined;
      this.askSoon({ isAfterChange: true });
    }
    this.reason.follow(change);
    this.draw();
  }

  /** Unless the edit is a repeat, asks again for the edit nearest the cursor. */
  private onMove(): void {
    const { request } = this;
    const editor = vscode.window.activeTextEditor;
    const hasLeft = editor !== request?.editor || editor?.selection.active.line !== request?.line;
    if (hasLeft && (request?.edit ? request.edit.placesLeft : request?.isAfterChange)) {
      this.askSoon({});
    }
    this.draw();
  }

  private askSoon(options: RequestOptions, milliseconds = PAUSE_MILLISECONDS): void {
    clearTimeout(this.pause);
    this.pause = setTimeout(() => this.ask(options), milliseconds);
  }

  private async ask(options: RequestOptions): Promise<void> {
    clearTimeout(this.pause);
    const editor = vscode.window.activeTextEditor;
    const client = this.server.client;
    if (editor === undefined || !client?.isRunning() || !isServed(editor.document)) {
      this.guard.release();
      this.draw();
      return;
    }
    const { document, selection } = editor;
    const request: Request = {
      ...options,
      editor,
      version: document.version,
      line: selection.active.line,
      // After a cursor move within the file, keep showing the old edit until the reply comes.
      edit: this.currentEdit(),
    };
    this.request = request;
    if (request.edit !== undefined && this.guard.isWaiting()) {
      this.guard.release();
    }
    this.draw();
    const answer = await client
      .sendRequest<Answer>("repofill/nextEdit", {
        textDocument: client.code2ProtocolConverter.asVersionedTextDocumentIdentifier(document),
        position: client.code2ProtocolConverter.asPosition(selection.active),
        bringBack: options.bringBack,
        inSteps: true,
      })
      .catch((error) => client.error("Asking for the next edit failed.", error));
    if (request !== this.request) {
      return;
    }
    const item = answer?.edits[0];
    request.edit = item && new Edit(item, client);
    if (answer?.searching || item?.searching) {
      const delay = answer?.inSteps ? STEP_MILLISECONDS : SEARCH_MILLISECONDS;
      this.askSoon({ ...options, bringBack: undefined }, delay);
    }
    if (this.guard.isWaiting()) {
      if (answer?.searching) {
        this.guard.wait("Looking for more places…");
      } else if (answer && item === undefined) {
        this.guard.stop("No more places");
      } else if (options.isAtReason) {
        this.guard.stop();
      } else {
        this.guard.release();
      }
    }
    this.draw();
  }

  /**
   * The edit on offer. A repeated edit, being a guess, lasts only while the cursor is on the line
   * where it was offered or on the edit itself.
   */
  private currentEdit(): Edit | undefined {
    if (this.request?.edit === undefined) {
      return undefined;
    }
    const { editor, version, line, edit } = this.request;
    const holds =
      editor === vscode.window.activeTextEditor &&
      editor.document.version === version &&
      (edit.placesLeft || editor.selection.active.line === line || edit.isAtCursor(editor)) &&
      !edit.isStale() &&
      isServed(editor.document);
    return holds ? edit : undefined;
  }

  /** False where Tab indents: with a selection, or in indentation unless Tab jumped there. */
  private isTabFree({ document, selection, selections }: vscode.TextEditor): boolean {
    const { firstNonWhitespaceCharacterIndex } = document.lineAt(selection.active);
    const isInIndentation = selection.active.character <= firstNonWhitespaceCharacterIndex;
    return (
      selection.isEmpty && selections.length === 1 && (!isInIndentation || this.guard.isAtLanding())
    );
  }

  private draw(): void {
    const [editor, edit] = [vscode.window.activeTextEditor, this.currentEdit()];
    const isIgnored = this.guard.ignoresTab();
    const hasLabel = editor !== undefined && edit !== undefined && this.isTabFree(editor);
    this.view.clear();
    this.reason.draw();
    for (const other of vscode.window.visibleTextEditors) {
      if (edit?.isIn(other.document)) {
        this.view.draw(other, edit.parts);
      }
    }
    if (editor && isIgnored && this.guard.message) {
      const { line } = editor.selection.active;
      this.view.label(editor, this.reason.freeLineAt(line), this.guard.message);
    } else if (hasLabel && !isIgnored) {
      const { line } = edit.isInView(editor) ? edit.range.start : editor.selection.active;
      this.view.label(editor, this.reason.freeLineAt(line), labelFor(edit, editor));
    }
    const isSeen = hasLabel || (editor && edit?.isInView(editor)) || this.reason.isShown();
    this.setContext("repofill.nextEditVisible", isSeen);
    this.setContext("repofill.nextEditHasTab", hasLabel || isIgnored);
  }

  /** Sets a context key, which the `when` clauses of package.json's key bindings test. */
  private setContext(key: string, value: boolean): void {
    if (value !== this.contextKeys.get(key)) {
      this.contextKeys.set(key, value);
      void vscode.commands.executeCommand("setContext", key, value);
    }
  }
}

function isServed(document: vscode.TextDocument): boolean {
  return vscode.languages.match(DOCUMENTS, document) > 0 && wantsNextEdits(document);
}

function labelFor(edit: Edit, editor: vscode.TextEditor): string {
  const file = edit.isIn(editor.document) ? "line " : `${path.posix.basename(edit.uri.path)}:`;
  const where = edit.isInView(editor) ? "here" : `to ${file}${edit.range.start.line + 1}`;
  const action = edit.isAcceptedByTab(editor) ? "accepts" : `goes ${where}`;
  const count = edit.placesLeft ? ` (${edit.placesLeft} left)` : "";
  return `Tab ${action}${edit.reason ? " to edit by hand" : ""}${count}`;
}
