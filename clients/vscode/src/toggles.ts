/** The commands that switch suggestions on and off. */

import * as vscode from "vscode";
import { activeDocument, type FileStatus, here, OFF_BY_SETTING } from "./fileStatus";
import { type Buttons, tell } from "./messages";
import type { Server } from "./server";
import { everywhere, type Scope, switchedOffIn, switchOff, switchOn } from "./switches";

const NOTE_MILLISECONDS = 4000;

export class Toggles implements vscode.Disposable {
  private waiting: vscode.Disposable | undefined;
  private latest: Promise<void> = Promise.resolve();

  constructor(
    private readonly server: Server,
    private readonly file: FileStatus,
  ) {}

  everywhere(): Promise<void> {
    return this.inTurn(() => this.toggleEverywhere());
  }

  language(): Promise<void> {
    return this.inTurn(() => this.toggleLanguage());
  }

  switchOnHere(): Promise<void> {
    return this.inTurn(async () => {
      await switchOn(everywhere(here()));
      await this.switchOn(here());
    });
  }

  dispose(): void {
    this.waiting?.dispose();
  }

  /** Runs toggles one at a time, since each must read the settings that the last one wrote. */
  private inTurn(toggle: () => Promise<void>): Promise<void> {
    this.latest = this.latest.then(toggle, toggle);
    return this.latest;
  }

  /** Toggles suggestions for all files, whatever is set for the active file or its language. */
  private async toggleEverywhere(): Promise<void> {
    const scope = everywhere(here());
    if (switchedOffIn(scope)) {
      return this.switchOn(scope);
    }
    await this.file.ask();
    const { state } = this.server;
    if (typeof state !== "string" && !state.enabled) {
      return this.showSource();
    }
    // Among several folders, the user may mean the one that is off, or the others.
    const isAmongOthers = (vscode.workspace.workspaceFolders?.length ?? 0) > 1;
    if (isAmongOthers && this.offOutsideEditor() === "repository") {
      return this.showSource({ "Switch Off Everywhere": () => this.switchOff(scope) });
    }
    return this.switchOff(scope);
  }

  private async toggleLanguage(): Promise<void> {
    const document = activeDocument();
    if (document === undefined) {
      void tell("repofill: click in a file first, to toggle its language.", {}, true);
      return;
    }
    if (switchedOffIn(document)) {
      return this.switchOn(document);
    }
    await this.file.ask();
    return this.offOutsideEditor() ? this.showSource() : this.switchOff(document);
  }

  private async switchOff(scope: Scope): Promise<void> {
    this.waiting?.dispose();
    await switchOff(scope);
    note("off", scope);
  }

  /** Switches on, and tells the user if a config file or a variable still keeps it off. */
  private async switchOn(scope: Scope): Promise<void> {
    this.waiting?.dispose();
    await switchOn(scope);
    const document = activeDocument();
    this.waiting = this.file.onDidChange(() => {
      const answer = this.file.answer();
      const isSameFile = activeDocument() === document;
      if (!isSameFile || (answer && answer.source?.kind !== "editor")) {
        this.waiting?.dispose();
        if (isSameFile && this.offOutsideEditor()) {
          void this.showSource();
        }
      }
    });
    if (!switchedOffIn(scope)) {
      note("on", scope);
    }
  }

  /** The kind of source outside VS Code that switches off the active file, if there is one. */
  private offOutsideEditor(): string | undefined {
    const source = this.file.answer()?.source;
    return source?.setting === "enabled" && source.kind !== "editor" ? source.kind : undefined;
  }

  private showSource(more: Buttons = {}): void {
    const { reason, source } = this.file.answer() ?? {};
    const options = { "Options…": "repofill.showMenu" };
    if (!reason || !source) {
      void tell(`repofill: ${OFF_BY_SETTING}`, options, true);
    } else if (source.kind === "variable") {
      void tell(`repofill: ${reason} Unset that variable, and start VS Code again.`, options, true);
    } else {
      const buttons = { "Open the Setting": "repofill.openSetting", ...more };
      void tell(`repofill: ${reason}`, buttons, true);
    }
  }
}

/** Confirms a toggle, which the status item can't show if the file is off for another reason. */
function note(state: "on" | "off", { languageId }: Scope): void {
  const where = languageId === "*" ? "everywhere" : `for ${languageId}`;
  vscode.window.setStatusBarMessage(`Suggestions: switched ${state} ${where}`, NOTE_MILLISECONDS);
}
