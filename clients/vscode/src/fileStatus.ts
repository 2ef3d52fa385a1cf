/** Tracks why nothing is suggested in the active file, and how the user can change that. */

import * as vscode from "vscode";
import { DOCUMENTS, type Server } from "./server";
import { userSetting } from "./settings";
import { everywhere, type Scope, switchedOffIn } from "./switches";

// The delay before asking the server. Events come in bursts, and the server must get them first.
const PAUSE_MILLISECONDS = 200;

export const OFF_BY_SETTING = "A setting has switched suggestions off. Open a file to see which.";

/** The reply to `repofill/fileStatus`. */
interface Answer {
  reason: string | null;
  withheld?: string | null;
  source: {
    kind: "user" | "repository" | "variable" | "editor";
    uri: string | null;
    setting: "enabled" | "exclude" | null;
  } | null;
}

export interface Disabled {
  reason: string;
  remedy?: "switchOn" | "openSetting";
}

export class FileStatus implements vscode.Disposable {
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changes.event;
  private answers = new WeakMap<vscode.TextDocument, Answer | undefined>();
  private readonly watcher = vscode.workspace.createFileSystemWatcher("**/.repofill.toml");
  private readonly listeners: vscode.Disposable[];
  private pause: NodeJS.Timeout | undefined;

  constructor(private readonly server: Server) {
    this.listeners = [
      server.onDidChange,
      this.watcher.onDidChange,
      this.watcher.onDidCreate,
      this.watcher.onDidDelete,
      vscode.window.onDidChangeActiveTextEditor,
      // The user's config.toml may have been changed in another program.
      vscode.window.onDidChangeWindowState,
      vscode.workspace.onDidChangeConfiguration,
      vscode.workspace.onDidChangeTextDocument,
      // This event also fires when a document's language changes.
      vscode.workspace.onDidOpenTextDocument,
      vscode.workspace.onDidSaveTextDocument,
    ].map((event) => event(() => this.askSoon()));
  }

  disabled(): Disabled | undefined {
    const settings = switchedOffIn(here());
    if (settings !== undefined) {
      const reason = `Suggestions are off here, by repofill.enabled in ${settings}.`;
      return { reason, remedy: "switchOn" };
    }
    const { reason, source } = this.answer() ?? {};
    const remedy = source && source.kind !== "variable" ? "openSetting" : undefined;
    return reason ? { reason, remedy } : undefined;
  }

  /** Why the remote model isn't given the active file. */
  withheld(): string | undefined {
    return this.answer()?.withheld ?? undefined;
  }

  /** The server's latest reply about the active file. */
  answer(): Answer | undefined {
    const document = activeDocument();
    return document && this.server.client && this.answers.get(document);
  }

  async openSetting(): Promise<void> {
    const source = this.answer()?.source;
    if (source?.uri) {
      const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(source.uri));
      const key = new RegExp(`^[ \\t["']*${source.setting ?? ""}`, "m");
      const place = document.positionAt(document.getText().search(key));
      await vscode.window.showTextDocument(document, { selection: new vscode.Range(place, place) });
    } else if (source) {
      const name = source.setting ?? "exclude";
      const page = userSetting(name) === undefined ? "openWorkspaceSettings" : "openSettings";
      await vscode.commands.executeCommand(`workbench.action.${page}`, {
        query: `repofill.${name}`,
      });
    }
  }

  dispose(): void {
    clearTimeout(this.pause);
    vscode.Disposable.from(this.watcher, ...this.listeners).dispose();
  }

  private askSoon(): void {
    // A restarted server may answer differently, so drop the cached replies.
    if (this.server.state === "starting") {
      this.answers = new WeakMap();
    }
    this.changes.fire();
    this.pause ??= setTimeout(() => {
      this.pause = undefined;
      void this.ask();
    }, PAUSE_MILLISECONDS);
  }

  async ask(): Promise<void> {
    const document = activeDocument();
    const client = this.server.client;
    if (document && client?.isRunning()) {
      const textDocument = client.code2ProtocolConverter.asTextDocumentIdentifier(document);
      const asking = client.sendRequest<Answer>("repofill/fileStatus", { textDocument });
      // Don't log a failure: that would change the log's document, and trigger this request again.
      this.answers.set(document, await asking.catch(() => undefined));
      this.changes.fire();
    }
  }
}

/** The active document, unless it gets no suggestions, like the log or a diff's old side. */
export function activeDocument(): vscode.TextDocument | undefined {
  const document = vscode.window.activeTextEditor?.document;
  return document && vscode.languages.match(DOCUMENTS, document) > 0 ? document : undefined;
}

export function here(): Scope {
  return activeDocument() ?? everywhere();
}
