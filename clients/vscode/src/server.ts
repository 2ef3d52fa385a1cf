/** The language server's process: starting it, keeping it configured, and what it is doing. */

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { homedir } from "node:os";
import * as vscode from "vscode";
import {
  CloseAction,
  DidChangeConfigurationNotification,
  ErrorAction,
  type InitializeParams,
  LanguageClient,
  MessageType,
  RevealOutputChannelOn,
  ShowMessageNotification,
} from "vscode-languageclient/node";
import type { FileRenames } from "./fileRenames";
import { Failure, plain, tell } from "./messages";
import { findServer } from "./programs";
import type { Quiet } from "./quiet";
import { buttonsFor } from "./remedies";
import { isEnabled, type ServerSettings, serverSettings, userSetting } from "./settings";

/** The reply to `repofill/status`. */
export interface Status {
  enabled: boolean;
  index: { state: "indexing" | "ready"; files: number; detail: string };
  model: {
    state: "off" | "downloading" | "loading" | "ready" | "failed";
    name: string;
    detail: string;
    slow: boolean;
  };
}

export type State = "missing" | "starting" | "stopped" | Status;

export const MEANWHILE = "Meanwhile, suggestions come from the repository alone.";
export const DOCUMENTS = ["file", "untitled", "vscode-notebook-cell"].map((scheme) => ({ scheme }));

// A server that crashes again within this time is not restarted automatically.
const STABLE_MILLISECONDS = 60_000;

export class Server {
  state: State = "starting";
  program: string | undefined;
  client: LanguageClient | undefined;
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changes.event;
  private process: ChildProcess | undefined;
  private firstSettings: ServerSettings = {};
  private lastCrash = 0;
  private readonly failure = new Failure();
  private stopping = Promise.resolve();

  constructor(
    private readonly root: string,
    private readonly log: vscode.LogOutputChannel,
    private readonly quiet: Quiet,
    private readonly renames: FileRenames,
  ) {}

  restart(): Promise<void> {
    // Two clients can't both register the server's commands, so the old one goes first.
    this.stopping = this.stopping.then(async () => {
      await this.stop();
      void this.start();
    });
    return this.stopping;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    if (client?.isRunning()) {
      await client.dispose().catch((error) => this.log.warn(String(error)));
    }
    // Kill the process too, since a hung or starting server ignores the shutdown request.
    this.process?.kill();
  }

  async applySettings(): Promise<void> {
    const settings = serverSettings();
    // The server merges changes over its initial settings, so unsetting one needs a restart.
    if (Object.keys(this.firstSettings).some((name) => !(name in settings))) {
      await this.restart();
    } else {
      await this.client?.sendNotification(DidChangeConfigurationNotification.type, {
        settings: { repofill: settings },
      });
    }
  }

  private async start(): Promise<void> {
    // Clear the last failure, so that its message is shown again if this start fails too.
    this.failure.clear();
    this.program = findServer(this.root);
    this.firstSettings = serverSettings();
    if (this.program === undefined) {
      this.setState("missing");
      const chosen = userSetting("serverPath");
      const where = chosen ? ` at ${chosen}, where repofill.serverPath points` : "";
      this.failure.show(`repofill: the server was not found${where}. Install it, or locate it.`, {
        Install: "repofill.install",
        Locate: "repofill.locate",
      });
      return;
    }
    this.setState("starting");
    this.log.info(`Starting ${this.program}`);
    const client = this.createClient(this.program);
    this.client = client;
    const onStatus = (status: Status) => {
      if (client === this.client) {
        this.setState(status);
        this.reportModel(status.model);
      }
    };
    client.onNotification("repofill/status", onStatus);
    client.onNotification(ShowMessageNotification.type, ({ message, type }) =>
      this.relay(message, type),
    );
    try {
      await client.start();
      onStatus(await client.sendRequest<Status>("repofill/status", {}));
    } catch {
      this.onEnded(client);
    }
  }

  private createClient(command: string): LanguageClient {
    const client: LanguageClient = new Client(
      "repofill",
      async () => {
        // Start in the home folder, so that no relative path refers to the workspace's files.
        this.process = spawn(command, ["serve"], { cwd: homedir(), windowsHide: true });
        this.process.on("exit", (code, signal) =>
          this.log.info(
            `The server ended with ${signal ? `signal ${signal}` : `exit code ${code}`}.`,
          ),
        );
        await once(this.process, "spawn");
        return this.process;
      },
      {
        documentSelector: DOCUMENTS,
        initializationOptions: this.firstSettings,
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        initializationFailedHandler: () => false,
        errorHandler: {
          error: () => ({ action: ErrorAction.Continue, handled: true }),
          closed: () => {
            this.onEnded(client);
            return { action: CloseAction.DoNotRestart, handled: true };
          },
        },
        middleware: {
          sendRequest: (type, params, token, next) =>
            next(type, params, token).catch((error) => {
              // Commands show this message to the user, so make it plain text.
              throw Object.assign(error, { message: plain(error.message) });
            }),
          provideInlineCompletionItems: (document, position, context, token, next) => {
            const isManual = context.triggerKind === vscode.InlineCompletionTriggerKind.Invoke;
            const isWanted = isEnabled(document) && this.quiet.allows(position, isManual);
            return isWanted ? next(document, position, context, token) : [];
          },
          workspace: {
            willRenameFiles: async (event, next) =>
              void (await this.renames.hold(await next(event))),
          },
          resolveCodeAction: (action, token, next) => whileFixing(async () => next(action, token)),
        },
      },
    );
    return client;
  }

  private onEnded(client: LanguageClient): void {
    if (client !== this.client) {
      return;
    }
    this.client = undefined;
    const worked = this.state !== "starting" && Date.now() - this.lastCrash > STABLE_MILLISECONDS;
    this.lastCrash = Date.now();
    if (worked) {
      setTimeout(() => this.restart());
      return;
    }
    // A program that never answered may not be the server at all, so offer to locate it.
    const [what, remedies] =
      this.state === "starting"
        ? [
            `${this.program} did not start`,
            { Locate: "repofill.locate", Install: "repofill.install" },
          ]
        : ["the server stopped", { "Check the Installation": "repofill.doctor" }];
    this.setState("stopped");
    this.failure.show(`repofill: ${what}. The log says why.`, {
      "Open the Log": "repofill.openLog",
      ...remedies,
      Restart: "repofill.restart",
    });
  }

  /** Shows a model's failure. It stays up through "loading", since the server keeps retrying. */
  private reportModel({ state, detail }: Status["model"]): void {
    if (state === "failed") {
      this.failure.show(`repofill: ${detail} ${MEANWHILE}`, {
        ...buttonsFor(detail),
        "Choose a Model": "repofill.chooseModel",
        "Try Again": "repofill.restart",
      });
    } else if (state === "ready" || state === "off" || (state === "downloading" && detail)) {
      this.failure.clear();
    }
  }

  private relay(message: string, type: MessageType): void {
    const model = typeof this.state === "string" ? undefined : this.state.model;
    // Skip a message about a model failure that `reportModel` has already shown.
    if (model?.state !== "failed" || !message.includes(model.detail)) {
      const buttons = { ...buttonsFor(message), "Options…": "repofill.showMenu" };
      void tell(message, buttons, type === MessageType.Info);
    }
  }

  private setState(state: State): void {
    this.state = state;
    this.changes.fire();
  }
}

class Client extends LanguageClient {
  /** Errors go to the log only. The library would show up to four messages for one failed start. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }

  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { repofillJumps: true };
  }
}

/** Shows progress and errors while the model works on a fix. VS Code would show neither. */
async function whileFixing<T>(resolve: () => Promise<T>): Promise<T | undefined> {
  const progress = { location: vscode.ProgressLocation.Window, title: "repofill: fixing" };
  try {
    return await vscode.window.withProgress(progress, resolve);
  } catch (error) {
    if (!(error instanceof vscode.CancellationError)) {
      void tell(`repofill: ${(error as Error).message}`, {});
    }
    return undefined;
  }
}
