/** Passes the errors of the language's own server on to repofill, which offers the new ones. */

import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import type { Server } from "../server";
import { wantsNextEdits } from "../settings";

// Language servers report in bursts, so wait until they have been quiet for this long.
const PAUSE_MILLISECONDS = 200;
// A fix is requested for only so many of a file's new errors, since each costs that server work.
const MAX_FIXES = 4;
const MAX_FILES = 50;

export class Errors implements vscode.Disposable {
  private readonly listener = vscode.languages.onDidChangeDiagnostics(({ uris }) => {
    for (const uri of uris.filter(({ scheme }) => scheme === "file")) {
      this.changed.set(uri.toString(), uri);
    }
    clearTimeout(this.pause);
    this.pause = setTimeout(() => this.reportChanged(), PAUSE_MILLISECONDS);
  });
  private readonly changed = new Map<string, vscode.Uri>();
  private pause: NodeJS.Timeout | undefined;

  constructor(
    private readonly server: Server,
    private readonly onNewErrors: () => void,
  ) {}

  dispose(): void {
    clearTimeout(this.pause);
    this.listener.dispose();
  }

  private async reportChanged(): Promise<void> {
    const [client, uris] = [this.server.client, [...this.changed.values()].slice(0, MAX_FILES)];
    const active = vscode.window.activeTextEditor?.document;
    this.changed.clear();
    if (client?.isRunning() && (active === undefined || wantsNextEdits(active))) {
      const reports = uris.map((uri) =>
        report(client, uri).catch((error) => client.error("Reporting errors failed.", error)),
      );
      if ((await Promise.all(reports)).some(Boolean)) {
        this.onNewErrors();
      }
    }
  }
}

/** Sends a file's errors, and again with the fixes of the new ones. Returns whether any is new. */
async function report(client: LanguageClient, uri: vscode.Uri): Promise<boolean> {
  const { asRange, asUri } = client.code2ProtocolConverter;
  const document = vscode.workspace.textDocuments.find((each) => `${each.uri}` === `${uri}`);
  const textDocument = { uri: asUri(uri), version: document?.version ?? null };
  const found = vscode.languages
    .getDiagnostics(uri)
    .filter(({ severity }) => severity === vscode.DiagnosticSeverity.Error);
  const send = (fixes: Map<number, vscode.TextEdit[] | undefined>) =>
    client.sendRequest<{ new: number[] }>("repofill/errors", {
      textDocument,
      errors: found.map(({ range, message }, index) => ({
        range: asRange(range),
        message,
        fix: fixes
          .get(index)
          ?.map((edit) => ({ range: asRange(edit.range), newText: edit.newText })),
      })),
    });
  const fixes = new Map<number, vscode.TextEdit[] | undefined>();
  const fresh = (await send(fixes)).new;
  for (const index of document ? fresh.slice(0, MAX_FIXES) : []) {
    const error = found[index];
    fixes.set(index, error && (await clearFix(uri, error)));
  }
  if ([...fixes.values()].some(Boolean) && document?.version === textDocument.version) {
    await send(fixes);
  }
  return fresh.length > 0;
}

/** The edits of an error's one preferred fix, or its only fix, if they stay within the file. */
async function clearFix(
  uri: vscode.Uri,
  error: vscode.Diagnostic,
): Promise<vscode.TextEdit[] | undefined> {
  const actions = await vscode.commands.executeCommand<vscode.CodeAction[]>(
    "vscode.executeCodeActionProvider",
    uri,
    error.range,
    vscode.CodeActionKind.QuickFix.value,
    MAX_FIXES,
  );
  const own = actions.filter(({ diagnostics }) =>
    diagnostics?.some(({ message }) => message === error.message),
  );
  const preferred = own.filter(({ isPreferred }) => isPreferred);
  const [fix, rival] = preferred.length > 0 ? preferred : own;
  const edits = fix?.edit?.get(uri);
  return rival === undefined && fix?.edit?.size === 1 && edits?.length ? edits : undefined;
}
