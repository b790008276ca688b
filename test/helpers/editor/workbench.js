// Playwright locators and actions for the parts of the editor's window. A `name` is part of a label, or a
// regular expression.
import { errors } from 'playwright-core';
import { eventually } from '../scratch.js';
import { startTimeoutMs } from './profile.js';

const shortWaitMs = 1000;

export async function waitForWorkbench(page) {
  await page.locator('.monaco-workbench .part.statusbar').waitFor({ timeout: startTimeoutMs });
  // The workbench sets this mark once its views and editors are back.
  const isRestored = () => performance.getEntriesByName('code/didStartWorkbench').length > 0;
  await eventually('the workbench', () => page.evaluate(isRestored), startTimeoutMs);
}

function appears(locator) {
  return locator.waitFor({ timeout: shortWaitMs }).then(
    () => true,
    (error) => (error instanceof errors.TimeoutError ? false : Promise.reject(error)),
  );
}

function quickInputOf(page) {
  const widget = page.locator('.quick-input-widget');
  const input = widget.locator('.quick-input-box input');
  const rows = widget.locator('.quick-input-list .monaco-list-row');
  const item = (name) => rows.filter({ hasText: name });
  return {
    widget,
    input,
    rows,
    item,
    pick: (name) => item(name).first().click(),
    /** Waits for a box that shows `prompt`, as the one before it may still be open. */
    async answer(prompt, text) {
      await widget.filter({ hasText: prompt }).or(widget.getByPlaceholder(prompt)).first().waitFor();
      await input.fill(text);
      await input.press('Enter');
    },
  };
}

function paletteOf(page, { input, rows }) {
  async function search(text) {
    await page.keyboard.press('F1');
    if (!(await appears(page.getByPlaceholder('Type the name of a command to run.')))) return false;
    // Something else may take the focus, which closes the palette.
    return input.fill(`>${text}`, { timeout: shortWaitMs }).then(
      () => true,
      () => false,
    );
  }

  return {
    /** `title` is the whole label, as in `View: Close Editor`. */
    async runCommand(title) {
      const row = rows.filter({ has: page.getByText(title, { exact: true }) }).first();
      // An open palette does not learn of new commands, so it is opened again until this one is there.
      await eventually(`"${title}" in the command palette`, async () => {
        if (!(await search(title))) return false;
        if (await appears(row)) return true;
        await page.keyboard.press('Escape');
        return false;
      });
      await row.click();
    },

    /** Lists the commands in the palette whose labels start with `prefix`. */
    async listCommands(prefix) {
      await eventually('the command palette', () => search(prefix));
      const labels = rows.locator('.quick-input-list-row:first-child .label-name');
      await appears(labels.filter({ hasText: prefix }).first());
      // The page holds only the visible rows. The first PageDown only moves to the last of them, so it takes
      // two to scroll.
      const texts = new Set();
      for (let known = -1; texts.size > known;) {
        known = texts.size;
        for (let presses = 0; presses < 2; presses++) {
          for (const text of await labels.allInnerTexts()) texts.add(text);
          await page.keyboard.press('PageDown');
        }
      }
      await page.keyboard.press('Escape');
      return [...texts].filter((text) => text.startsWith(prefix));
    },
  };
}

export function workbench(page) {
  const quickInput = quickInputOf(page);
  const palette = paletteOf(page, quickInput);
  const activity = (name) => page.locator('.activitybar').getByRole('tab', { name });
  return {
    ...palette,
    quickInput,
    activity,
    /** Clicks the activity only if it is closed, because a click on an open one closes the side bar. */
    async openActivity(name) {
      if ((await activity(name).getAttribute('aria-expanded')) !== 'true') await activity(name).click();
    },
    view: (name) => page.locator('.pane').filter({ has: page.locator('.pane-header', { hasText: name }) }),
    treeItem: (name) => page.getByRole('treeitem', { name }),
    /** `id` is `PUBLISHER.EXTENSION.ITEM`. */
    statusBarItem: (id) => page.locator(`.statusbar-item[id="${id}"]`),
    /** Takes the first match, because a command's progress notification can briefly show the same text. */
    notification: (name) => page.locator('.notification-toast', { hasText: name }).first(),
    dialog: () => page.locator('.monaco-dialog-box'),
    webview: () => page.locator('iframe.webview.ready:visible').contentFrame().frameLocator('#active-frame'),
    /** Answers the editor's own Open Folder box, and waits for the window that follows. */
    async chooseFolder(folder) {
      await quickInput.item('..').waitFor();
      await quickInput.input.fill(`${folder}/`);
      await quickInput.item('.git').first().waitFor();
      const loaded = page.waitForEvent('load', { timeout: startTimeoutMs });
      await Promise.all([loaded, quickInput.widget.getByRole('button', { name: 'OK' }).click()]);
      await waitForWorkbench(page);
    },
    async reload() {
      const loaded = page.waitForEvent('load', { timeout: startTimeoutMs });
      await Promise.all([loaded, palette.runCommand('Developer: Reload Window')]);
      await waitForWorkbench(page);
    },
  };
}
