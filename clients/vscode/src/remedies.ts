/** Maps the shell commands that the server's messages recommend to the extension's commands. */

import type { Buttons } from "./messages";

// Each `ending` matches the end of a command in backticks. The message's own text is never run.
const REMEDIES = [
  { ending: " engine install`", command: "installEngine", label: "Install llama.cpp" },
  { ending: "`repofill: Install the Server`", command: "install", label: "Install the Server" },
  { ending: " doctor`", command: "doctor", label: "Check the Installation" },
] as const;

export function remediesIn(message: string) {
  return REMEDIES.filter(({ ending }) => message.includes(ending));
}

export function buttonsFor(message: string): Buttons {
  return Object.fromEntries(
    remediesIn(message).map(({ label, command }) => [label, `repofill.${command}`]),
  );
}
