/** Why nothing is suggested in the active file, and the way to change that. */

import * as vscode from "vscode";
import { DOCUMENTS, type Server } from "./server";
import { usersOwn } from "./settings";
import { everywhere, type Scope, switchedOffIn } from "./switches";

// Events come in bursts, and the server must first hear of what they announce.
const PAUSE_MILLISECONDS = 200;

export const OFF_BY_SETTING = "A setting has switched suggestions off. Open a file to see which.";

/** As `repofill/fileStatus` gives it. */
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
      // The user's own file may have been changed in another program.
      vscode.window.onDidChangeWindowState,
      vscode.workspace.onDidChangeConfiguration,
      vscode.workspace.onDidChangeTextDocument,
      // Which is also how a change of language is announced.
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

  /** The server's latest, about the active file. */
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
      const page = usersOwn(name) === undefined ? "openWorkspaceSettings" : "openSettings";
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
    // What an earlier server said may not hold for the next.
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
      // Logging a failure would change the log's document, and so ask again without end.
      this.answers.set(document, await asking.catch(() => undefined));
      this.changes.fire();
    }
  }
}

/** The log, a diff's old side and the like are editors too, but get no suggestions. */
export function activeDocument(): vscode.TextDocument | undefined {
  const document = vscode.window.activeTextEditor?.document;
  return document && vscode.languages.match(DOCUMENTS, document) > 0 ? document : undefined;
}

export function here(): Scope {
  return activeDocument() ?? everywhere();
}
