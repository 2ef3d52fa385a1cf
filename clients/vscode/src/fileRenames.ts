/**
 * Updates imports after files are renamed. VS Code would join repofill's edits to those of the
 * language's own server, and the same change made twice corrupts a line. So they are made after
 * the rename, and only if nothing else has changed their files.
 */

import * as vscode from "vscode";

// VS Code updates these imports itself, after the rename.
const BUILT_IN = /\.[cm]?[jt]sx?$/;

interface FileEdits {
  uri: vscode.Uri;
  text: string;
  edits: vscode.TextEdit[];
}

export class FileRenames implements vscode.Disposable {
  private readonly listener = vscode.workspace.onDidRenameFiles((event) => this.apply(event));
  private held: FileEdits[] = [];

  /** Keeps the server's answer to `workspace/willRenameFiles` until the rename is done. */
  async hold(edit: vscode.WorkspaceEdit | null | undefined): Promise<void> {
    const files = (edit?.entries() ?? []).filter(([uri]) => !BUILT_IN.test(uri.path));
    this.held = await Promise.all(
      files.map(async ([uri, edits]) => ({ uri, edits, text: await textOf(uri) })),
    );
  }

  dispose(): void {
    this.listener.dispose();
  }

  private async apply(event: vscode.FileRenameEvent): Promise<void> {
    const [held, edit] = [this.held, new vscode.WorkspaceEdit()];
    this.held = [];
    for (const { uri, text, edits } of held) {
      const now = renamed(uri, event);
      if ((await textOf(now)) !== text) {
        return;
      }
      edit.set(now, edits);
    }
    await vscode.workspace.applyEdit(edit, { isRefactoring: true });
  }
}

async function textOf(uri: vscode.Uri): Promise<string> {
  return (await vscode.workspace.openTextDocument(uri)).getText();
}

function renamed(uri: vscode.Uri, { files }: vscode.FileRenameEvent): vscode.Uri {
  const own = files.find(({ oldUri }) => `${uri.path}/`.startsWith(`${oldUri.path}/`));
  return own ? uri.with({ path: own.newUri.path + uri.path.slice(own.oldUri.path.length) }) : uri;
}
