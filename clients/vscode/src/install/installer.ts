/** Starts installs, and shows the progress of one that any window has started. */

import { execFile } from "node:child_process";
import { existsSync, unwatchFile, watchFile } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import { Failure, plain, tell } from "../messages";
import { findDefaultServer, findServer } from "../programs";
import type { Server } from "../server";
import { setUserSetting, userSetting } from "../settings";
import { Job, type Outcome, type Plan } from "./job";
import { currentBuild, numbersIn, programIn } from "./layout";
import { installCommands, requirement } from "./plan";

const POLL_MILLISECONDS = 500;
const LAST_SOURCE = "installSource";
// The prefix of the installer's output lines that are meant for the user.
const MESSAGE_PREFIX = "repofill: ";
const NOTE =
  "Nothing is replaced until the new one works. A new llama.cpp is fetched prebuilt from its makers. Failing that it is compiled, which needs a C++ compiler and takes some minutes.";

export interface Installing {
  what: string;
  step: string;
}

export class Installer implements vscode.Disposable {
  installing: Installing | undefined;
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changes.event;
  private readonly failure = new Failure();
  private followed = 0;

  constructor(
    private readonly root: string,
    private readonly server: Server,
    private readonly log: vscode.LogOutputChannel,
    private readonly memory: vscode.Memento,
  ) {
    // Watch the folder for installs started by other windows: each adds an entry to it.
    watchFile(root, { interval: POLL_MILLISECONDS, persistent: false }, () => this.follow());
    void this.follow();
    this.removeSuperseded();
  }

  async installServer(): Promise<void> {
    const source = this.refuseSecond() ? undefined : await this.askForSource();
    if (source === undefined) {
      return;
    }
    const job = Job.next(this.root);
    const commands = installCommands(source, job.build, findServer(this.root));
    if (commands === undefined) {
      this.failure.show("repofill: installing needs uv, or Python 3.11 or later.", {
        "Get uv": () => vscode.env.openExternal(vscode.Uri.parse("https://docs.astral.sh/uv/")),
        "Try Again": "repofill.install",
      });
      return;
    }
    await this.confirmAndStart(job, { what: "the server", commands });
  }

  async installEngine(): Promise<void> {
    const program = findServer(this.root);
    if (program === undefined) {
      return this.installServer();
    }
    if (!this.refuseSecond()) {
      const plan: Plan = { what: "llama.cpp", commands: [[program, "engine", "install"]] };
      await this.confirmAndStart(Job.next(this.root), plan);
    }
  }

  cancel(): void {
    if (this.installing) {
      Job.latest(this.root)?.cancel();
    }
  }

  dispose(): void {
    unwatchFile(this.root);
  }

  private refuseSecond(): boolean {
    void this.follow();
    if (this.installing) {
      void tell(
        `repofill: an install of ${this.installing.what} is already running.`,
        { "Open the Log": "repofill.openLog", "Cancel It": "repofill.cancelInstall" },
        true,
      );
    }
    return this.installing !== undefined;
  }

  private async askForSource(): Promise<string | undefined> {
    const answer = await vscode.window.showInputBox({
      title: "repofill: install the server from",
      prompt: "The full path of your clone of repofill or of a wheel, or a git URL.",
      value: this.memory.get(LAST_SOURCE),
      ignoreFocusOut: true,
      validateInput: (text) =>
        requirement(text)
          ? undefined
          : "Give the full path of a clone or a wheel, or a git URL such as https://…",
    });
    if (answer === undefined) {
      return undefined;
    }
    void this.memory.update(LAST_SOURCE, answer);
    return requirement(answer);
  }

  private async confirmAndStart(job: Job, plan: Plan): Promise<void> {
    // Shorten the build's path for display, since it is long and appears in most commands.
    const build = path.basename(job.build);
    const lines = plan.commands.map((command) => command.join(" ").replaceAll(job.build, build));
    const detail = `${NOTE}\n\n${lines.join("\n")}`;
    const question = `Install ${plan.what === "the server" ? "the repofill server" : plan.what}?`;
    if (!(await vscode.window.showInformationMessage(question, { modal: true, detail }, "Run"))) {
      return;
    }
    if (job.start(plan)) {
      this.log.show(true);
      await this.follow(job);
    } else if (!this.refuseSecond()) {
      void tell("repofill: another window has installed meanwhile.", {
        "Install Again": "repofill.install",
      });
    }
  }

  /** Shows the latest job until it ends. `own` is a job that this window has just started. */
  private async follow(own?: Job): Promise<void> {
    const job = own ?? Job.latest(this.root);
    if (job === undefined || job.number === this.followed) {
      return;
    }
    this.followed = job.number;
    const wasRunning = job.outcome() === undefined;
    if (wasRunning) {
      this.failure.clear();
      await this.showProgress(job);
    }
    const outcome = job.outcome();
    // Also report a job that ended while no window was open.
    if (outcome && (job.claimReport() || wasRunning)) {
      if (!wasRunning) {
        this.log.info(job.log().join("\n"));
      }
      await this.conclude(job, outcome);
    }
  }

  private async showProgress(job: Job): Promise<void> {
    const what = job.plan()?.what ?? "the server";
    this.setInstalling({ what, step: "" });
    await Failure.hiding;
    const location = vscode.ProgressLocation.Notification;
    const options = { location, title: `repofill: installing ${what}`, cancellable: true };
    await vscode.window.withProgress(options, async (progress, token) => {
      token.onCancellationRequested(() => job.cancel());
      for (let shown = 0, hasEnded = false; !hasEnded; ) {
        await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
        hasEnded = job.outcome() !== undefined;
        const lines = job.log();
        for (; shown < lines.length; shown++) {
          this.log.info(lines[shown] ?? "");
        }
        const step = job.isCancelled() ? "Cancelling." : lastMessage(lines);
        progress.report({ message: plain(step) });
        this.setInstalling({ what, step });
      }
    });
    if (this.followed === job.number) {
      this.setInstalling(undefined);
    }
  }

  private async conclude(job: Job, outcome: Outcome): Promise<void> {
    const what = job.plan()?.what ?? "the server";
    if (outcome === "installed" || outcome === "withoutEngine") {
      this.failure.clear();
      if (what === "the server") {
        await this.selectInstalledServer();
      }
      await this.server.restart();
      this.removeSuperseded();
      if (outcome === "withoutEngine") {
        this.failure.show("repofill: installed without llama.cpp, so no local model can run.", {
          "Open the Log": "repofill.openLog",
          "Install llama.cpp": "repofill.installEngine",
        });
      }
      return;
    }
    if (outcome !== "cancelled") {
      const how = outcome === "failed" ? "failed" : "was interrupted";
      this.failure.show(`repofill: installing ${what} ${how}. Nothing was replaced.`, {
        "Open the Log": "repofill.openLog",
        "Try Again": what === "the server" ? "repofill.install" : "repofill.installEngine",
      });
    }
    // The runner normally removes a failed build, but not if it was killed.
    await job.removeUnusedBuild();
  }

  private async selectInstalledServer(): Promise<void> {
    const program = programIn(this.root, "repofill");
    const wanted = findDefaultServer(this.root) === program ? undefined : program;
    if ((userSetting("serverPath") || undefined) !== wanted) {
      // VS Code refuses to write to a settings file that has errors or unsaved changes.
      await setUserSetting("serverPath", wanted).catch((error) =>
        tell(`repofill: set repofill.serverPath to ${program}. ${error.message}`, {}),
      );
    }
  }

  /** Has the current build delete older ones, since it can tell which are still running. */
  private removeSuperseded(): void {
    const build = currentBuild(this.root);
    const hasOthers =
      numbersIn(this.root, "build").length > 1 || existsSync(path.join(this.root, "pyvenv.cfg"));
    if (build && hasOthers) {
      const parameters = ["-P", "-m", "repofill.installer.cleanup"];
      const options = { cwd: homedir(), windowsHide: true };
      execFile(programIn(build, "python"), parameters, options, (error) => {
        if (error) {
          this.log.warn(error.message);
        }
      });
    }
  }

  private setInstalling(installing: Installing | undefined): void {
    this.installing = installing;
    this.changes.fire();
  }
}

function lastMessage(lines: string[]): string {
  return (lines.findLast((line) => line.startsWith(MESSAGE_PREFIX)) ?? "")
    .slice(MESSAGE_PREFIX.length)
    .trim();
}
