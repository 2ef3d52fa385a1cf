/**
 * Reading and changing the settings. A workspace is untrusted: it has no say in what runs, and
 * can only narrow where suggestions are made and what is read.
 */

import * as vscode from "vscode";
import { switchedOffIn, userSwitches } from "./switches";

/** Settings under the server's names. Unset ones are left out, so its config files apply. */
export type ServerSettings = Record<string, unknown>;

export function serverSettings(): ServerSettings {
  const settings = {
    model: userSetting("model"),
    remote_model: userSetting("remoteModel"),
    embedding_model: userSetting("embeddingModel"),
    reference_roots: userSetting("referenceRoots"),
    threads: userSetting("threads"),
    offload: userSetting("offload"),
    // Only the user's value is sent. `isEnabled` applies the workspace's within the editor.
    enabled: userSwitches(),
    exclude: excludes(),
    context_tokens: nearest("contextTokens"),
    max_tokens: nearest("maxTokens"),
    min_confidence: nearest("minConfidence"),
    delay_ms: nearest("delayMs"),
    next_edits: nearest("nextEdits"),
    auto_import: nearest("autoImport"),
  };
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => (value ?? "") !== ""));
}

export function userSetting(name: string): unknown {
  return inspect(name)?.globalValue;
}

export async function setUserSetting(name: string, value: unknown): Promise<void> {
  await vscode.workspace
    .getConfiguration("repofill")
    .update(name, value, vscode.ConfigurationTarget.Global);
}

export function isEnabled(document: vscode.TextDocument): boolean {
  return switchedOffIn(document) === undefined;
}

export function wantsNextEdits(document: vscode.TextDocument): boolean {
  return isEnabled(document) && nearest("nextEdits") !== false;
}

function inspect(name: string) {
  return vscode.workspace.getConfiguration("repofill").inspect(name);
}

function nearest(name: string): unknown {
  return inspect(name)?.workspaceValue ?? userSetting(name);
}

function excludes(): unknown[] | undefined {
  // A negated pattern would bring back what the user left out, and a value of the wrong type
  // would make the server refuse the whole list.
  const added = [inspect("exclude")?.workspaceValue]
    .flat()
    .filter((pattern) => typeof pattern === "string" && !/^\s*!/m.test(pattern));
  const all = [added, userSetting("exclude") ?? []].flat();
  return all.length > 0 ? all : undefined;
}
