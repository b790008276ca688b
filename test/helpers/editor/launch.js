// Opens an editor window that Playwright can drive.
import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { packageExtension } from './package.js';
import { projectRoot } from './paths.js';
import { prepareLaunch } from './prepare.js';
import { waitForWorkbench, workbench } from './workbench.js';

const actionTimeoutMs = 45_000;

async function screenshot(page, name) {
  const file = path.join(projectRoot, 'test-results', `${name.replace(/[^\w.-]+/g, '-').slice(0, 100)}.png`);
  mkdirSync(path.dirname(file), { recursive: true });
  await page.screenshot({ path: file });
  return file;
}

/**
 * Opens a window with the .vsix installed. `folder` may be a `.code-workspace` file, or be left out for an
 * empty window. `trusted: false` opens it in Restricted Mode, and `others` are further .vsix files.
 */
export async function launchEditor(options) {
  const vsix = options.vsix ?? (await packageExtension());
  const launch = await prepareLaunch(options);
  const { driver, editor, processes } = launch;
  try {
    for (const each of [vsix, ...(options.others ?? [])]) await driver.install(launch, each);
    const page = await driver.openWindow(launch);
    page.setDefaultTimeout(actionTimeoutMs);
    await waitForWorkbench(page);
    return {
      kind: editor.kind,
      page,
      ...workbench(page),
      screenshot: (name) => screenshot(page, name),
      close: processes.stop,
    };
  } catch (error) {
    throw await processes.abandon(error);
  }
}
