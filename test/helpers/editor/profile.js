// Makes a scratch user profile for the editor, with settings that keep it offline and predictable.
import { execa } from 'execa';
import { scratchFolder, writeFiles } from '../scratch.js';

export const windowSize = { width: 1440, height: 900 };
export const startTimeoutMs = 90_000;

const quietSettings = {
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'extensions.ignoreRecommendations': true,
  'git.openRepositoryInParentFolders': 'never',
  'json.schemaDownload.enable': false,
  'npm.fetchOnlinePackageInfo': false,
  'security.workspace.trust.startupPrompt': 'never',
  'telemetry.telemetryLevel': 'off',
  'typescript.disableAutomaticTypeAcquisition': true,
  'update.mode': 'none',
  'workbench.enableExperiments': false,
  'workbench.reduceMotion': 'on',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.settings.enableNaturalLanguageSearch': false,
  'workbench.startupEditor': 'none',
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  // Playwright cannot see the system's own dialogs and menus.
  'files.simpleDialog.enable': true,
  'window.dialogStyle': 'custom',
  'window.menuStyle': 'custom',
  'window.titleBarStyle': 'custom',
};

/**
 * Makes new folders for the editor's data. Returns the arguments and the environment that point the editor at
 * them.
 */
export function makeProfile({ env, settings }) {
  if (!env?.HOME) throw new Error('The editor needs an `env` of its own: pass bareEnvironment().');
  // The name is short because a socket goes in this folder, and macOS limits a socket's path to 103 bytes.
  const userData = scratchFolder('u');
  const all = JSON.stringify({ ...quietSettings, ...settings });
  // code-server keeps machine-scoped settings in a file of their own.
  writeFiles(userData, {
    'User/settings.json': all,
    'Machine/settings.json': JSON.stringify(machineScoped(settings)),
  });
  return {
    args: [`--user-data-dir=${userData}`, `--extensions-dir=${scratchFolder('extensions')}`],
    // Without VSCODE_CLI the editor asks a login shell for its environment, and so gets the machine's PATH.
    env: { ...env, VSCODE_CLI: '1' },
  };
}

export async function installExtension([program, ...args], profile, vsix) {
  await execa(program, [...args, ...profile.args, '--install-extension', vsix], {
    env: profile.env,
    extendEnv: false,
    stdin: 'ignore',
    timeout: startTimeoutMs,
  });
}

function machineScoped(settings = {}) {
  return Object.fromEntries(Object.entries(settings).filter(([key]) => /^tflo\.\w+ApiUrl$/.test(key)));
}
