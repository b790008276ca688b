import type { Environment } from '../model/ports/processes.ts';

/** Any of these shows that the environment comes from VS Code's extension host, local or remote. */
const extensionHostVariables = ['ELECTRON_RUN_AS_NODE', 'VSCODE_ESM_ENTRYPOINT', 'VSCODE_AMD_ENTRYPOINT'];

/**
 * VS Code removes these from its terminals. It removes every other `ELECTRON_` variable too, but a terminal
 * gets those that the user set, such as `ELECTRON_MIRROR`, back from the shell's profile.
 */
const editorVariables = [
  /^ELECTRON_(RUN_AS_NODE|NO_ASAR|NO_ATTACH_CONSOLE|ENABLE_LOGGING|ENABLE_STACK_DUMPING)$/,
  /^VSCODE_(?!GIT_|PORTABLE$|IPC_HOOK_CLI$)/,
  /^(SNAP($|_)|GDK_PIXBUF_)/,
];

/** Removes what VS Code sets for its own processes, which makes Electron and Cypress start as plain Node. */
export function terminalEnvironment(env: Environment): Environment {
  if (!extensionHostVariables.some((name) => env[name])) return env;
  const kept = Object.entries(env).filter(([name]) => !editorVariables.some((each) => each.test(name)));
  // The `code` command renames the user's NODE_OPTIONS, so that they do not apply to the editor.
  const nodeOptions = env.VSCODE_NODE_OPTIONS ? { NODE_OPTIONS: env.VSCODE_NODE_OPTIONS } : {};
  return { ...nodeOptions, ...Object.fromEntries(kept) };
}
