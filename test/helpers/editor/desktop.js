// Runs VS Code's desktop build, and drives it as an Electron application.
import { homedir } from 'node:os';
import path from 'node:path';
import { _electron as electron } from 'playwright-core';
import { installExtension, startTimeoutMs, windowSize } from './profile.js';

const desktopArgs = [
  // The sandbox needs a helper that belongs to root, which an unpacked download does not have.
  '--no-sandbox',
  '--disable-gpu-sandbox',
  '--disable-telemetry',
  '--disable-updates',
  '--skip-release-notes',
  '--skip-welcome',
  '--new-window',
  // The chat tests' model provider uses a proposed API. code-server allows that for every extension.
  '--enable-proposed-api=tflo-test.chat-provider',
  // These keep secret storage away from the developer's keyring on Linux, and their keychain on macOS.
  '--password-store=basic',
  '--use-mock-keychain',
];

/**
 * Starts a private display where that is possible, so that the tests do not take the focus from the
 * developer.
 */
async function displayVariables({ editor, processes }) {
  if (process.platform !== 'linux') return {};
  if (!editor.xvfb) {
    const { DISPLAY, XAUTHORITY = path.join(homedir(), '.Xauthority') } = process.env;
    return { DISPLAY, XAUTHORITY };
  }
  const screen = `${windowSize.width}x${windowSize.height}x24`;
  const args = ['-displayfd', '1', '-screen', '0', screen, '-nolisten', 'tcp'];
  return { DISPLAY: `:${await processes.serve(editor.xvfb, args, { PATH: process.env.PATH }, /^(\d+)\n/m)}` };
}

async function prepare(launch) {
  const { profile, folder, trusted } = launch;
  const args = [...desktopArgs, ...profile.args];
  if (trusted) args.push('--disable-workspace-trust');
  if (folder) args.push(folder);
  return { args, env: { ...profile.env, ...(await displayVariables(launch)) } };
}

export function install({ editor, profile }, vsix) {
  // The `code` script needs the machine's tools. It runs no extension.
  const env = { ...profile.env, PATH: process.env.PATH, DONT_PROMPT_WSL_INSTALL: '1' };
  return installExtension([editor.cli], { ...profile, env }, vsix);
}

export async function openWindow(launch) {
  const { editor, processes } = launch;
  const { args, env } = await prepare(launch);
  const app = await electron.launch({
    executablePath: editor.program,
    args,
    env: processes.mark(env),
    timeout: startTimeoutMs,
  });
  const child = app.process();
  child.stderr.on('data', processes.note);
  // A request to quit can stop at a question about unsaved files, so this kills the whole process group.
  processes.onStop(async () => process.kill(-child.pid, 'SIGKILL'));
  const page = await app.firstWindow({ timeout: startTimeoutMs });
  const window = await app.browserWindow(page);
  await window.evaluate((it, { width, height }) => it.setContentSize(width, height), windowSize);
  return page;
}

/**
 * This avoids `runTests` of @vscode/test-electron, which would pass this process's environment to the editor.
 */
export async function startTests(launch, { extension, runner }) {
  const { args, env } = await prepare(launch);
  const tests = [`--extensionDevelopmentPath=${extension}`, `--extensionTestsPath=${runner}`];
  return launch.processes.start(launch.editor.program, [...tests, ...args], env);
}
