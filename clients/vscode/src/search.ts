/** A picker that finds functions from words, or from the selected code. */

import { existsSync, realpathSync } from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import { asText } from "./messages";
import type { Server } from "./server";

/** An item in the reply to `repofill/search`. */
interface Result {
  path: string;
  uri?: string;
  name: string;
  start_line: number;
  end_line: number;
}

/** A row of the picker: a result, or a message if it has no `place`. */
interface Row extends vscode.QuickPickItem {
  place?: vscode.Location;
}

/** Selected code that is used as the query, and its location. */
interface Example {
  text: string;
  place: vscode.Location;
}

// About two screens of the picker. Past that, people change the words rather than scroll.
const MAX_RESULTS = 30;
// Wraps an error into several rows, since the picker would cut off the remedy at its end.
const ROW_OF_WORDS = /\S.{0,70}(?=\s|$)|\S+/g;

export function searchLikeSelection(server: Server): void {
  const editor = vscode.window.activeTextEditor;
  const text = editor?.document.getText(editor.selection);
  if (editor === undefined || !text?.trim()) {
    void vscode.window.showInformationMessage("repofill: select some code first.");
    return;
  }
  search(server, { text, place: new vscode.Location(editor.document.uri, editor.selection) });
}

/** Opens the search picker. `example` is the query for as long as nothing is typed. */
export function search(server: Server, example?: Example): void {
  const picker = vscode.window.createQuickPick<Row>();
  picker.title = "repofill: search";
  picker.placeholder = example
    ? "Code like the selection. Type to search for something else."
    : "Say what the code does, or paste some";
  // Keep the server's ranking. VS Code has long had this option, though its types omit it.
  Object.assign(picker, { sortByLabel: false });
  let request: vscode.CancellationTokenSource | undefined;
  let opensBestResult = false;

  async function update(): Promise<void> {
    request?.cancel();
    request = new vscode.CancellationTokenSource();
    const { token } = request;
    picker.busy = true;
    opensBestResult = false;
    const rows = await find(server, picker.value.trim() || example, token);
    if (!token.isCancellationRequested) {
      picker.items = rows;
      picker.busy = false;
      if (opensBestResult) {
        open(rows[0]);
      }
    }
  }

  function open(chosen: Row | undefined): void {
    if (chosen?.place) {
      picker.hide();
      const { uri, range } = chosen.place;
      const selection = new vscode.Range(range.start, range.start);
      void vscode.commands.executeCommand("vscode.open", uri, { selection });
    }
  }

  picker.onDidChangeValue(update);
  picker.onDidAccept(() => {
    const [chosen] = picker.selectedItems;
    // While busy, the rows are stale: wait for the new best result, unless the user chose a row.
    opensBestResult = picker.busy && (chosen === undefined || chosen === picker.items[0]);
    if (!opensBestResult) {
      open(chosen);
    }
  });
  picker.onDidHide(() => {
    request?.cancel();
    picker.dispose();
  });
  picker.show();
  void update();
}

async function find(
  server: Server,
  wanted: string | Example | undefined,
  token: vscode.CancellationToken,
): Promise<Row[]> {
  if (server.client === undefined) {
    return [row("The server is not running. Click repofill in the status bar.")];
  }
  if (!vscode.workspace.workspaceFolders?.length) {
    return [row("Open a folder to search it.")];
  }
  if (wanted === undefined) {
    return [];
  }
  const { text, place } = typeof wanted === "string" ? { text: wanted, place: undefined } : wanted;
  try {
    const params = { query: text, limit: MAX_RESULTS };
    const results = await server.client.sendRequest<Result[]>("repofill/search", params, token);
    const rows = results.map(rowOf).filter((found) => !place || !overlap(found.place, place));
    return rows.length > 0 ? rows : [row("Nothing found.")];
  } catch (error) {
    return ((error as Error).message.match(ROW_OF_WORDS) ?? []).map(row);
  }
}

function rowOf(result: Result): Row & { place: vscode.Location } {
  const uri = uriOf(result);
  return {
    ...row(result.name),
    description: asText(`${vscode.workspace.asRelativePath(uri)}:${result.start_line}`),
    place: new vscode.Location(uri, new vscode.Range(result.start_line - 1, 0, result.end_line, 0)),
  };
}

/** A result's URI under the folder as it was opened. The server's paths have links resolved. */
function uriOf(result: Result): vscode.Uri {
  const given = result.uri === undefined ? undefined : vscode.Uri.parse(result.uri);
  for (const { uri: folder } of vscode.workspace.workspaceFolders ?? []) {
    if (folder.scheme !== "file" || !existsSync(folder.fsPath)) {
      continue;
    }
    const inside = given ? path.relative(realpathSync(folder.fsPath), given.fsPath) : result.path;
    if (inside.split(path.sep)[0] !== ".." && !path.isAbsolute(inside)) {
      return vscode.Uri.file(path.join(folder.fsPath, inside));
    }
  }
  return given ?? vscode.Uri.file(result.path);
}

/** Whether locations overlap. Touching doesn't count: whole lines end at the next one's start. */
function overlap(one: vscode.Location, other: vscode.Location): boolean {
  const shared = one.range.intersection(other.range);
  return one.uri.toString() === other.uri.toString() && shared?.isEmpty === false;
}

/** A row that stays visible even if its label doesn't contain the typed letters. */
function row(label: string): Row {
  return { label: asText(label), alwaysShow: true };
}
