// tflo's own parts of the editor's window.
import assert from 'node:assert/strict';
import { launchEditor } from '../../helpers/editor/index.js';
import { eventually } from '../../helpers/scratch.js';

/** Waits until one of a locator's elements has matching text, and says what it had if none ever does. */
export async function shows(locator, pattern) {
  let texts = [];
  const matches = async () => {
    texts = (await locator.allInnerTexts()).map((text) => text.replace(/\s+/g, ' ').trim());
    return texts.some((text) => pattern.test(text));
  };
  await eventually(pattern, matches).catch((error) =>
    assert.fail(`${error.message} in ${JSON.stringify(texts)}`),
  );
}

export const appears = (locator) =>
  locator.waitFor({ timeout: 3000 }).then(
    () => true,
    () => false,
  );

/** For a webview while the editor moves the focus, where Playwright cannot tell that a click has arrived. */
export function clickUntil(target, sign) {
  return eventually(`${sign} after a click`, async () => {
    if (await sign.isVisible()) return true;
    await target.click();
    return appears(sign);
  });
}

export async function openWindow(options) {
  const editor = await launchEditor(options);
  // A row's tooltip covers the rows below it, and stays for as long as the mouse is on it.
  await editor.page.addStyleTag({
    content:
      '.context-view:has(.monaco-hover), .context-view:has(.monaco-hover) * { pointer-events: none !important }',
  });
  const row = (view, name) => editor.view(view).getByRole('treeitem', { name });
  return {
    ...editor,
    statusBar: editor.statusBarItem('tflo.tflo.phase'),
    conductorBar: editor.statusBarItem('tflo.tflo.conductor'),
    pullRow: (name) => row('Pull requests', name),
    toggleView: (name) => editor.view(name).locator('.pane-header .title').click(),
    boardRow: (name) => row('Board', name),
    ticketRow: (name) => row('Tickets', name),
    /** The whole of the Board view, as one line. */
    boardShows: (pattern) => shows(editor.view('Board'), pattern),
    async clickInline(treeRow, title) {
      await treeRow.hover();
      await treeRow.getByRole('button', { name: title }).click();
    },
    /** A tree takes a drop only on a row that it has marked as the target. */
    async drag(from, onto) {
      const { mouse } = editor.page;
      async function moveTo(treeRow) {
        const { x, y } = await treeRow.boundingBox();
        for (const right of [60, 70, 80]) await mouse.move(x + right, y + 10);
      }
      await eventually('the target of the drop', async () => {
        await moveTo(from);
        await mouse.down();
        await moveTo(onto);
        const isMarked = /\bdrop-target\b/.test(await onto.getAttribute('class'));
        // A row that is dropped on itself stays where it is.
        if (!isMarked) await moveTo(from);
        await mouse.up();
        return isMarked;
      });
    },
    clickIn: (container, title) => container.getByRole('button', { name: title, exact: true }).click(),
    /** A dialog that has just closed gives the focus back to a webview a moment later, and typing is then lost. */
    async appendToEditor(text) {
      const { page } = editor;
      const lines = page.locator('.editor-instance .view-lines');
      await eventually(`"${text}" in the editor`, async () => {
        await lines.click();
        await page.keyboard.press('ControlOrMeta+End');
        await page.keyboard.insertText(text);
        const typed = page.locator('.editor-instance .view-line', { hasText: text.split(' ').at(-1) });
        return appears(typed.first());
      });
      await page.locator('.tabs-container .tab.dirty').waitFor();
    },
    clearNotifications: () => editor.runCommand('Notifications: Clear All Notifications'),
  };
}

/** Call inside `describe`. Its tests share a window and build on each other, so the first failure ends them. */
export function keepEvidence(getWindow) {
  let failedTitle;
  beforeEach(() => assert.equal(failedTitle, undefined, 'an earlier test in this window failed'));
  afterEach(async function () {
    if (this.currentTest.state !== 'failed') return;
    failedTitle = this.currentTest.title;
    await getWindow().screenshot(`failed ${failedTitle}`);
    // A CI log keeps no picture.
    const said = getWindow().page.locator('.monaco-dialog-box, .notification-toast, .tab, .statusbar');
    console.log('The window shows:', await said.allInnerTexts());
  });
}
