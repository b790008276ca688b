// The environment and the options with which tflo runs git, so that the user's settings cannot change its results.
import type { Environment } from '../../model/ports/processes.ts';
import { withoutSecrets } from '../../support/secrets.ts';
import { terminalEnvironment } from '../../support/terminal-environment.ts';
import { tokenVariables } from '../providers.ts';

/** Variables that would change what git prints, how it reads a path, or which config `git config` shows. */
const disruptiveVariable = /^GIT_(EXTERNAL_DIFF|DIFF_OPTS|\w+_PATHSPECS|TRACE\w*|CURL_VERBOSE|CONFIG)$/i;
const loginVariable =
  /^(GIT_ASKPASS|SSH_ASKPASS|VSCODE_GIT_\w+|GIT_CONFIG_(COUNT|KEY_\d+|VALUE_\d+|PARAMETERS))$/i;
/** `gh auth git-credential` and the helpers of CI images answer from these. */
const credentialHelperToken = /^(GH|GITHUB)_(ENTERPRISE_)?TOKEN$/i;

const fixedSettings = [
  // Before git 2.42 this setting wins over --no-replace-objects.
  'core.useReplaceRefs=false',
  // The value is empty and not `false`, which an older git would take for a program's name.
  'core.fsmonitor=',
  'gc.auto=0',
  'maintenance.auto=false',
  'rerere.enabled=false',
  'submodule.recurse=false',
  'core.sparseCheckout=false',
  'core.quotePath=false',
  'core.longPaths=true',
  // The journal refers to commits, so they must survive a power cut just as it does.
  'core.fsync=committed',
  // The user's editor runs git too, and does not take tflo's locks.
  'core.filesRefLockTimeout=500',
  'core.packedRefsTimeout=3000',
];

/** The hooks that tflo's commands would reach, and that --no-verify does not stop. */
const hookEvents = [
  'post-checkout',
  'post-index-change',
  'reference-transaction',
  'prepare-commit-msg',
  'post-commit',
  'post-merge',
  'post-rewrite',
];

const noHooks = [
  `core.hooksPath=${process.platform === 'win32' ? 'NUL' : '/dev/null'}`,
  // The newest gits also take hooks from config.
  ...hookEvents.map((event) => `hook.${event}.enabled=false`),
];

/** The options that go before every git command. */
export function globalOptions(config: readonly string[], runsHooks: boolean): string[] {
  const entries = [...fixedSettings, ...(runsHooks ? [] : noHooks), ...config];
  return ['--no-replace-objects', ...entries.flatMap((entry) => ['-c', entry])];
}

export function gitEnvironment(env: Environment): Record<string, string> {
  const kept = Object.entries(withoutSecrets(terminalEnvironment(env), tokenVariables)).filter(
    ([name]) => !disruptiveVariable.test(name),
  );
  return {
    ...fillMissingConfigPairs(Object.fromEntries(kept)),
    // tflo matches git's English messages. `LANGUAGE` leaves the character set of hooks and filters unchanged.
    LANGUAGE: 'en',
    GIT_OPTIONAL_LOCKS: '0',
    GIT_TERMINAL_PROMPT: '0',
    GCM_INTERACTIVE: 'never',
    // ssh reads a passphrase from the terminal itself, unless it is made to ask a program.
    SSH_ASKPASS: 'false',
    SSH_ASKPASS_REQUIRE: 'force',
  };
}

/** `gitEnvironment` as changes to the user's environment, which is the form that `Processes` takes. */
export function gitEnvironmentChanges(env: Environment): Environment {
  const wanted = gitEnvironment(env);
  const changed = Object.keys({ ...env, ...wanted }).filter((name) => wanted[name] !== env[name]);
  return Object.fromEntries(changed.map((name) => [name, wanted[name]]));
}

/** The variables that the user's own git login needs, which `gitEnvironment` removes. */
export function userLoginEnv(env: Environment, isHttp: boolean): Record<string, string> {
  const kept: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    if (value && (loginVariable.test(name) || (isHttp && credentialHelperToken.test(name))))
      kept[name] = value;
  }
  return kept;
}

/** Git refuses to start if one of the numbered settings is missing, as happens when one held a token. */
function fillMissingConfigPairs(env: Record<string, string>): Record<string, string> {
  const count = Math.min(Number(env.GIT_CONFIG_COUNT ?? 0), 1000);
  for (let index = 0; index < count; index++) {
    const [key, value] = [`GIT_CONFIG_KEY_${index}`, `GIT_CONFIG_VALUE_${index}`];
    if (env[key] === undefined || env[value] === undefined) [env[key], env[value]] = ['tflo.withheld', ''];
  }
  return env;
}
