/** A picker that finds functions from words, or from the selected code. */

import { existsSync, realpathSync } from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import { asText } from "./messages";
import type { Server } from "./server";

/** As `repofill/search` gives it. */
interface Result {
  path: string;
  uri?: string;
  name: string;
  start_line: number;
  end_line: number;
}

/** A row with no place is a message. */
interface Row extends vscode.QuickPickItem {
  place?: vscode.Location;
}

/** Code to find the like of, and where it is. */
interface Example {
  text: string;
  place: vscode.Location;
}

// About two screens of the picker. Past that, people change the words rather than scroll.
const MAX_RESULTS = 30;
// The picker cuts a row short, and an error's remedy is at its end.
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

/** The example is the query for as long as nothing is typed. */
export function search(server: Server, example?: Example): void {
  const picker = vscode.window.createQuickPick<Row>();
  picker.title = "repofill: search";
  picker.placeholder = example
    ? "Code like the selection. Type to search for something else."
    : "Say what the code does, or paste some";
  // The server's order is the ranking. VS Code has long had this switch, but not in its types.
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
    // The rows still answer an earlier query. Only one that the user moved to was meant.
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

/** The server resolves links, and VS Code would take the result for a file outside the folder. */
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

/** Ranges that only touch don't: a selection of whole lines ends at the start of the next. */
function overlap(one: vscode.Location, other: vscode.Location): boolean {
  const shared = one.range.intersection(other.range);
  return one.uri.toString() === other.uri.toString() && shared?.isEmpty === false;
}

/** VS Code would hide a row whose label lacks the typed letters. */
function row(label: string): Row {
  return { label: asText(label), alwaysShow: true };
}
