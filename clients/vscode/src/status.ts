/** The status bar item: what the server is doing, and the remedies for each state. */

import * as vscode from "vscode";
import { type Disabled, type FileStatus, OFF_BY_SETTING } from "./fileStatus";
import type { Installer, Installing } from "./install/installer";
import { plain } from "./messages";
import { type Quiet, SNOOZE_MINUTES } from "./quiet";
import { remediesIn } from "./remedies";
import { MEANWHILE, type Server, type State } from "./server";

const TITLES = {
  install: "Install the server",
  installEngine: "Install llama.cpp",
  cancelInstall: "Cancel the install",
  doctor: "Check the installation",
  locate: "Locate the server",
  switchOn: "Switch suggestions on",
  openSetting: "Open the setting",
  snooze: "Snooze or wake",
  toggle: "Toggle everywhere",
  toggleLanguage: "Toggle for this language",
  showContext: "Show the context of this suggestion",
  search: "Search code by meaning",
  chooseModel: "Choose a model",
  restart: "Restart the server",
  openLog: "Open the log",
};

type Command = keyof typeof TITLES;

const USUAL: Command[] = [
  "toggle",
  "toggleLanguage",
  "snooze",
  "showContext",
  "search",
  "chooseModel",
  "restart",
  "doctor",
  "openLog",
];
const OFF = { icon: "circle-slash", label: "off" };
const BUSY = "loading~spin";

interface Appearance {
  icon: string;
  label?: string;
  detail: string;
  remedies?: Command[];
  background?: "warningBackground" | "errorBackground";
}

const SNOOZED: Appearance = {
  icon: "bell-slash",
  label: "snoozed",
  detail: `For ${SNOOZE_MINUTES} minutes, ghost text appears only when you ask for it.`,
  remedies: ["snooze"],
};

export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem(
    "status",
    vscode.StatusBarAlignment.Right,
  );
  private readonly listener: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly file: FileStatus,
    private readonly installer: Installer,
    private readonly quiet: Quiet,
  ) {
    this.item.name = "repofill";
    this.item.command = "repofill.showMenu";
    this.listener = vscode.Disposable.from(
      // This event also fires when the server's state changes.
      file.onDidChange(() => this.draw()),
      installer.onDidChange(() => this.draw()),
      quiet.onDidChange(() => this.draw()),
    );
    this.draw();
    this.item.show();
  }

  async showMenu(): Promise<void> {
    const { detail, remedies = [] } = this.appearance();
    const items = [...new Set([...remedies, ...USUAL])].map((command) => ({
      label: TITLES[command],
      command,
    }));
    const chosen = await vscode.window.showQuickPick(items, {
      title: "repofill",
      placeHolder: detail,
    });
    if (chosen) {
      await vscode.commands.executeCommand(`repofill.${chosen.command}`);
    }
  }

  dispose(): void {
    vscode.Disposable.from(this.item, this.listener).dispose();
  }

  private appearance(): Appearance {
    const { installing } = this.installer;
    if (this.quiet.isSnoozed && !installing) {
      return SNOOZED;
    }
    const appearance = installing
      ? installAppearance(installing)
      : appearanceOf(this.server.state, this.file.disabled(), this.file.withheld());
    return { ...appearance, detail: plain(appearance.detail) };
  }

  private draw(): void {
    const { icon, label, detail, remedies, background } = this.appearance();
    this.item.text = `$(${icon}) repofill${label ? `: ${label}` : ""}`;
    const advice = remedies?.[0] && `\nClick to ${TITLES[remedies[0]].toLowerCase()}.`;
    this.item.tooltip = detail + (advice ?? "");
    this.item.backgroundColor = background && new vscode.ThemeColor(`statusBarItem.${background}`);
  }
}

function installAppearance({ what, step }: Installing): Appearance {
  const detail = `Installing ${what}. ${step}`;
  return { icon: BUSY, label: "installing", detail, remedies: ["cancelInstall", "openLog"] };
}

function appearanceOf(
  state: State,
  disabled: Disabled | undefined,
  withheld: string | undefined,
): Appearance {
  if (disabled) {
    return { ...OFF, detail: disabled.reason, remedies: disabled.remedy && [disabled.remedy] };
  }
  if (state === "missing") {
    return failure("no server", "The server was not found.", ["install", "locate"]);
  }
  if (state === "stopped") {
    return failure("stopped", "The server stopped.", ["openLog", "restart", "locate", "install"]);
  }
  if (state === "starting") {
    return {
      icon: BUSY,
      label: "starting",
      detail: "The server is starting.",
      remedies: ["openLog", "locate"],
    };
  }
  const { enabled, index, model } = state;
  if (enabled === false) {
    return { ...OFF, detail: OFF_BY_SETTING };
  }
  if (model.state === "failed") {
    return failure("model failed", `${model.detail} ${MEANWHILE}`, [
      ...remediesIn(model.detail).map(({ command }) => command),
      "chooseModel",
      "restart",
      "openLog",
    ]);
  }
  if (withheld) {
    const detail = `${withheld} Suggestions here come from the repository alone.`;
    return { icon: "shield", label: "not sent", detail };
  }
  if (model.state === "downloading") {
    const detail = `Downloading ${model.name}, once. ${MEANWHILE}`;
    return { icon: BUSY, label: `downloading ${model.detail}`, detail, remedies: ["chooseModel"] };
  }
  if (index.state === "indexing") {
    const detail = "Indexing. Suggestions already work; repofill.exclude leaves folders out.";
    return { icon: BUSY, label: "indexing", detail };
  }
  if (model.state === "loading") {
    return { icon: BUSY, label: "loading", detail: `Loading ${model.name}. ${MEANWHILE}` };
  }
  const files = `${index.files.toLocaleString()} files indexed${index.detail && `; ${index.detail}`}.`;
  // An "off" model that has a name was only unloaded, and the next request loads it.
  if (model.state === "off" && !model.name) {
    const detail = `Suggestions come from the repository alone. ${files}`;
    return { icon: "repo", label: "no model", detail, remedies: ["chooseModel"] };
  }
  const detail = `${model.name}: ${model.detail.replace(/\.$/, "")}. ${files}`;
  if (model.slow) {
    return {
      icon: "watch",
      label: "slow",
      detail,
      remedies: ["chooseModel"],
      background: "warningBackground",
    };
  }
  return { icon: "check", detail };
}

function failure(label: string, detail: string, remedies: Command[]): Appearance {
  return { icon: "error", label, detail, remedies, background: "errorBackground" };
}
