/**
 * `repofill.enabled`. The user, the workspace and the folder may each set it, plainly or in a
 * block such as `"[python]"`, and suggestions are on only where none of them says off.
 */

import * as vscode from "vscode";

/** By language, with `*` for the rest. */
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

/** A document is one. The language `*` stands for all that have no switch of their own. */
export interface Scope {
  uri?: vscode.Uri;
  languageId: string;
}

export function everywhere(scope?: Scope): Scope {
  return { uri: scope?.uri, languageId: "*" };
}

/** The name of the settings that say off, if any do. */
export function switchedOffIn(scope: Scope): string | undefined {
  return LEVELS.find((level) => !isOnAt(level, scope))?.name;
}

/** For the server, which knows nothing of language blocks. */
export function usersSwitches(): unknown {
  const values = configuration(everywhere()).inspect("enabled");
  const blocks = (values?.languageIds ?? [])
    .filter((languageId) => read(USER, { languageId }).block !== undefined)
    .map((languageId) => [languageId, isOnAt(USER, { languageId })]);
  const plain = values?.globalValue;
  return blocks.length > 0 ? { ...switches(plain), ...Object.fromEntries(blocks) } : plain;
}

/** In the settings that say off. For `*`, languages that were switched off one by one stay off. */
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

/** In the user's settings. For `*`, also the languages that were switched on one by one. */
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

/** For "all on", that is no setting. */
function shortest(table: Switches): Switches | false | undefined {
  const usual = isOn(table, "*");
  const entries = Object.entries(table).filter(([, on]) => on === false || !usual);
  if (entries.every(([language]) => language === "*")) {
    return usual ? undefined : false;
  }
  return Object.fromEntries(entries);
}
