// Decides which of the user's variables a sandboxed process gets.
import type { Environment } from '../../model/ports/processes.ts';
import { secretKindOf, secretsInValue } from '../../support/credentials/values.ts';
import { credentialPathVariables } from './credentials.ts';

/** These lead to things that the sandbox hides, and a program that finds them set would fail to reach those. */
const hiddenServices =
  /^(DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|DBUS_\w+|XDG_RUNTIME_DIR|GPG_AGENT_INFO|GPG_TTY|SSH_\w+|TMUX\w*|VSCODE_IPC_\w+|WSL_INTEROP|(HTTPS?|ALL|NO|FTP)_PROXY|npm_config_(https_|no)?proxy|GIT_CONFIG_(COUNT|PARAMETERS|KEY_\d+|VALUE_\d+))$/i;

/** Half of a cloud login is no secret by itself, but its tools fail in confusing ways when they find only that half. */
const partOfLogin = /^AWS_(ACCESS_KEY_ID|CONTAINER_\w+)$|^ACTIONS_\w+_URL$/;

export function holdsCredential(name: string, value: string): boolean {
  if (credentialPathVariables.includes(name) || partOfLogin.test(name)) return true;
  // Even a weak or short value is withheld if its name says that it is a key, unless it is only a switch.
  const isNamedAsSecret = secretKindOf(name) !== undefined && !/^(PWD|OLDPWD)$/.test(name);
  const isSwitch = /^(\d{0,5}|true|false|yes|no|on|off)$/i.test(value);
  return (isNamedAsSecret && !isSwitch) || secretsInValue(name, value).length > 0;
}

/** Whether a process gets this variable only if the settings open it. */
export function isWithheld(name: string, value: string | undefined): boolean {
  return value !== undefined && (hiddenServices.test(name) || holdsCredential(name, value));
}

/**
 * Returns the variables for the process, and the names of the credentials that it does not get. Whatever tflo
 * itself set for the process, so that it differs from `userEnv`, is kept.
 */
export function filterVariables(
  env: Record<string, string>,
  userEnv: Environment,
  allowed: readonly string[],
): { env: Record<string, string>; withheld: string[] } {
  const kept: Record<string, string> = {};
  const withheld: string[] = [];
  for (const [name, value] of Object.entries(env)) {
    if (allowed.includes(name) || value !== userEnv[name] || name === 'PATH') kept[name] = value;
    else if (hiddenServices.test(name)) continue;
    else if (holdsCredential(name, value)) withheld.push(name);
    else kept[name] = value;
  }
  return { env: kept, withheld };
}
