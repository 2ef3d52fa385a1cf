/** Choosing a model. */

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { asText } from "./messages";
import { unquote } from "./programs";
import type { Server } from "./server";
import { setUserSetting, userSetting } from "./settings";

/** An item in the output of `repofill model list --json`. */
interface ListedModel {
  model: string;
  label: string;
  source: string;
  bytes: number;
  downloaded: boolean;
  detail: string;
}

interface Choice extends vscode.QuickPickItem {
  /** The value for the setting, or a way to ask for one. */
  setting?: string | (() => Promise<string | undefined>);
}

export async function chooseModel(server: Server): Promise<void> {
  const chosen = await vscode.window.showQuickPick(choices(server), {
    title: "repofill: choose a model",
    matchOnDescription: true,
  });
  const setting = typeof chosen?.setting === "function" ? await chosen.setting() : chosen?.setting;
  if (setting) {
    await setUserSetting("model", setting);
  }
}

async function choices(server: Server): Promise<Choice[]> {
  // If listing fails, offer the other choices. The status item reports the broken server.
  const models = server.program ? await listModels(server.program).catch(() => []) : [];
  const all: Choice[] = [
    { label: "Automatic", detail: "The default for this machine", setting: "auto" },
    ...models.map(choiceOf),
    { label: "A GGUF file…", setting: askForFile },
    { label: "Another…", detail: "A preset, Hugging Face, or a server", setting: askForName },
    { label: "None", detail: "Suggestions come from the repository alone", setting: "none" },
  ];
  const current = currentSetting(server, models);
  if (current === undefined) {
    return all;
  }
  const marked: Choice = all.find(({ setting }) => setting === current) ?? {
    // A URL may hold a password or a key.
    label: asText(current.replace(/(?<=^|\/\/)[^/]*@|\?.*/g, "")),
  };
  const description = ["current", marked.description].filter(Boolean).join(", ");
  // The current model comes first, so that pressing Enter changes nothing.
  return [
    { ...marked, description, iconPath: new vscode.ThemeIcon("check"), setting: undefined },
    ...all.filter((choice) => choice !== marked),
  ];
}

/** The `model` setting in use. If VS Code sets none, it is inferred from the server's status. */
function currentSetting({ state }: Server, models: ListedModel[]): string | undefined {
  const own = userSetting("model");
  if (typeof own === "string" && own !== "") {
    const preset = models.find((each) => isPreset(each) && each.label === own.toLowerCase());
    return preset?.model ?? own;
  }
  if (typeof state === "string" || !state.enabled) {
    return undefined;
  }
  const { name } = state.model;
  const listed = models.find((each) =>
    isPreset(each) ? name.toLowerCase().startsWith(each.label) : path.basename(each.model) === name,
  );
  return listed?.model ?? (name || "none");
}

function isPreset({ model }: ListedModel): boolean {
  return model.startsWith("hf:");
}

function choiceOf({ model, label, source, bytes, downloaded, detail }: ListedModel): Choice {
  const size = `${Math.round(bytes / 1e6).toLocaleString()} MB${downloaded ? "" : " to download"}`;
  return { label: asText(label), description: `${source}, ${size}`, detail, setting: model };
}

async function listModels(program: string): Promise<ListedModel[]> {
  const { stdout } = await promisify(execFile)(program, ["model", "list", "--json"], {
    cwd: homedir(),
  });
  return JSON.parse(stdout);
}

async function askForFile(): Promise<string | undefined> {
  const files = await vscode.window.showOpenDialog({ filters: { "GGUF models": ["gguf"] } });
  return files?.[0]?.fsPath;
}

async function askForName(): Promise<string | undefined> {
  const name = await vscode.window.showInputBox({
    prompt:
      "A preset's name, a file's path, hf:OWNER/REPO[:QUANT], ollama:NAME[:TAG], or a server's URL or HOST:PORT. A server will be sent your code.",
    value: String(userSetting("model") ?? ""),
  });
  return name && unquote(name);
}
