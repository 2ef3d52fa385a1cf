/**
 * Reads and writes `repofill.enabled`. The user, the workspace and the folder may each set it, also
 * in a language block such as `"[python]"`. Suggestions are on only if none of them sets it to
 * false.
 */

import * as vscode from "vscode";

/** On or off for each language, with `*` for all other languages. */
type Switches = Record<string, unknown>;

const USER = {
  name: "your settings",
  target: vscode.ConfigurationTarget.Global,
  plain: "globalValue",
  block: "globalLanguageValue",
} as const;
const LEVELS = [
  USER,
  {
    name: "the workspace's settings",
    target: vscode.ConfigurationTarget.Workspace,
    plain: "workspaceValue",
    block: "workspaceLanguageValue",
  },
  {
    name: "the folder's settings",
    target: vscode.ConfigurationTarget.WorkspaceFolder,
    plain: "workspaceFolderValue",
    block: "workspaceFolderLanguageValue",
  },
] as const;

type Level = (typeof LEVELS)[number];

/** A language in a folder, such as a document. `*` means all languages not set individually. */
export interface Scope {
  uri?: vscode.Uri;
  languageId: string;
}

export function everywhere(scope?: Scope): Scope {
  return { uri: scope?.uri, languageId: "*" };
}

/** Which settings switch suggestions off, as in "the workspace's settings", if any do. */
export function switchedOffIn(scope: Scope): string | undefined {
  return LEVELS.find((level) => !isOnAt(level, scope))?.name;
}

/** The user's `enabled` as the server takes it, with language blocks merged into one table. */
export function userSwitches(): unknown {
  const values = configuration(everywhere()).inspect("enabled");
  const blocks = (values?.languageIds ?? [])
    .filter((languageId) => read(USER, { languageId }).block !== undefined)
    .map((languageId) => [languageId, isOnAt(USER, { languageId })]);
  const plain = values?.globalValue;
  return blocks.length > 0 ? { ...switches(plain), ...Object.fromEntries(blocks) } : plain;
}

/** Switches on at every level that is off. For `*`, individually disabled languages stay off. */
export async function switchOn(scope: Scope): Promise<void> {
  for (const level of LEVELS) {
    if (!isOnAt(level, scope)) {
      await setSwitch(level, scope, true);
    }
  }
  // VS Code lets no extension change a language's block in a remote machine's settings.
  if (vscode.env.remoteName !== undefined && !isOnAt(USER, scope)) {
    await vscode.commands.executeCommand("workbench.action.openRemoteSettingsFile");
  }
}

/** Switches off in the user's settings. For `*`, that includes individually enabled languages. */
export async function switchOff(scope: Scope): Promise<void> {
  if (scope.languageId === "*") {
    for (const languageId of configuration(scope).inspect("enabled")?.languageIds ?? []) {
      if (isOnAt(USER, { languageId })) {
        await removeBlock(USER, { languageId });
      }
    }
  }
  await setSwitch(USER, scope, false);
}

async function setSwitch(level: Level, scope: Scope, on: boolean): Promise<void> {
  const language = scope.languageId;
  await removeBlock(level, scope);
  const before = switches(read(level, scope).plain);
  if (isOn(before, language) !== on) {
    const kept = Object.entries(before).filter(([, each]) => language !== "*" || each === false);
    const value = shortest({ ...Object.fromEntries(kept), [language]: on });
    await configuration(everywhere(scope)).update("enabled", value, level.target);
  }
}

async function removeBlock(level: Level, scope: Scope): Promise<void> {
  if (read(level, scope).block !== undefined) {
    await configuration(scope).update("enabled", undefined, level.target, true);
  }
}

function isOnAt(level: Level, scope: Scope): boolean {
  const { plain, block } = read(level, scope);
  return isOn(switches(block ?? plain), scope.languageId);
}

function read(level: Level, scope: Scope): { plain: unknown; block: unknown } {
  const values = configuration(scope).inspect("enabled");
  return { plain: values?.[level.plain], block: values?.[level.block] };
}

function configuration({ uri, languageId }: Scope): vscode.WorkspaceConfiguration {
  const scope = languageId === "*" ? uri : { uri, languageId };
  return vscode.workspace.getConfiguration("repofill", scope);
}

function switches(value: unknown): Switches {
  return typeof value === "object" || value === undefined ? { ...value } : { "*": value };
}

function isOn(table: Switches, language: string): boolean {
  return (table[language] ?? table["*"]) !== false;
}

/** The shortest value equivalent to `table`. If everything is on, that is undefined. */
function shortest(table: Switches): Switches | false | undefined {
  const usual = isOn(table, "*");
  const entries = Object.entries(table).filter(([, on]) => on === false || !usual);
  if (entries.every(([language]) => language === "*")) {
    return usual ? undefined : false;
  }
  return Object.fromEntries(entries);
}
