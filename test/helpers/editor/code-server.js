// Runs VS Code as a server on loopback, with its window in a headless Chromium.
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { bareEnvironment } from '../scratch.js';
import { installExtension, startTimeoutMs, windowSize } from './profile.js';

const serverArgs = [
  '--bind-addr=127.0.0.1:0',
  '--auth=none',
  '--disable-getting-started-override',
  '--disable-proxy',
  '--disable-telemetry',
  '--disable-update-check',
];

const offlineBrowserArgs = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-gpu',
  '--disable-quic',
  '--disable-sync',
  '--no-first-run',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
];

const withoutGallery = (profile) => ({ ...profile, env: { ...profile.env, EXTENSIONS_GALLERY: '{}' } });

/** Resolves to the server's host and port. */
function startServer({ editor, processes, profile, trusted }) {
  const args = [editor.entry, ...profile.args, ...serverArgs];
  if (trusted) args.push('--disable-workspace-trust');
  return processes.serve(editor.node, args, withoutGallery(profile).env, /listening on http:\/\/([\d.:]+)\//);
}

async function openPage({ editor, processes }) {
  const browser = await chromium.launch({
    executablePath: editor.chromium,
    args: offlineBrowserArgs,
    // A distribution's `chromium` is a script that needs the machine's tools. Extensions never see this.
    env: processes.mark(bareEnvironment({ PATH: process.env.PATH })),
    timeout: startTimeoutMs,
  });
  processes.onStop(() => browser.close());
  const context = await browser.newContext({
    viewport: windowSize,
    locale: 'en-US',
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  return context.newPage();
}

async function startBoth(launch) {
  // Wait for both even if one fails. Otherwise a browser that starts after the failure would never be closed.
  const starts = [startServer(launch), openPage(launch)];
  await Promise.allSettled(starts);
  return Promise.all(starts);
}

function visit(page, host, folder, extra = {}) {
  const key = folder?.endsWith('.code-workspace') ? 'workspace' : 'folder';
  const query = Object.entries({ ...(folder ? { [key]: folder } : { ew: true }), ...extra })
    .map(([name, value]) => `${name}=${encodeURIComponent(value)}`)
    .join('&');
  return page.goto(`http://${host}/?${query}`, { timeout: startTimeoutMs });
}

export function install({ editor, profile }, vsix) {
  return installExtension([editor.node, editor.entry], withoutGallery(profile), vsix);
}

export async function openWindow(launch) {
  const [host, page] = await startBoth(launch);
  await visit(page, host, launch.folder);
  return page;
}

export async function startTests(launch, { extension, runner }) {
  const [host, page] = await startBoth(launch);
  let hasEnded = false;
  page.on('crash', () => (hasEnded = true));
  await page.exposeFunction('codeAutomationExit', () => (hasEnded = true));
  await page.exposeFunction('codeAutomationLog', (_level, args) =>
    launch.processes.note(`${args.join(' ')}\n`),
  );
  const remote = (file) => `vscode-remote://${host}${pathToFileURL(file).pathname}`;
  const payload = { extensionDevelopmentPath: remote(extension), extensionTestsPath: remote(runner) };
  await visit(page, host, launch.folder, { payload: JSON.stringify(Object.entries(payload)) });
  return { hasEnded: () => hasEnded };
}
