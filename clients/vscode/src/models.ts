/** Choosing a model. */

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { setUsersOwn, usersOwn } from "./settings";

/** As `repofill model list --json` gives it. */
interface ListedModel {
  model: string;
  label: string;
  source: string;
  bytes: number;
  downloaded: boolean;
  detail: string;
}

interface Choice extends vscode.QuickPickItem {
  setting: () => string | Thenable<string | undefined>;
}

export async function chooseModel(program: string | undefined): Promise<void> {
  const chosen = await vscode.window.showQuickPick(choices(program), {
    title: "repofill: choose a model",
    matchOnDescription: true,
  });
  const setting = await chosen?.setting();
  if (setting) {
    await setUsersOwn("model", setting);
  }
}

async function choices(program: string | undefined): Promise<Choice[]> {
  // A server that can't list them is reported by the status item, and the other choices remain.
  const models = program === undefined ? [] : await listModels(program).catch(() => []);
  return [
    { label: "Automatic", detail: "The default for this machine", setting: () => "auto" },
    ...models.map(choiceOf),
    { label: "A GGUF file…", setting: askForFile },
    { label: "Another…", detail: "From Hugging Face, or a server", setting: askForName },
    { label: "None", detail: "Suggestions come from the repository alone", setting: () => "none" },
  ];
}

function choiceOf({ model, label, source, bytes, downloaded, detail }: ListedModel): Choice {
  const size = `${Math.round(bytes / 1e6).toLocaleString()} MB${downloaded ? "" : " to download"}`;
  // A file's name could otherwise be drawn as an icon.
  const plain = label.replaceAll("$(", "\\$(");
  return { label: plain, description: `${source}, ${size}`, detail, setting: () => model };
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
      "hf:OWNER/REPO[:QUANT], ollama:NAME[:TAG], or a server's URL or HOST:PORT. A server will be sent your code.",
    value: String(usersOwn("model") ?? ""),
  });
  return name?.trim();
}
