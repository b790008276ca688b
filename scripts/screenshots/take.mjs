// Takes the README's pictures: the packaged extension in a real editor, with the
// tests' doubles for Trello and GitHub, and a scripted model behind the agent.
import assert from 'node:assert/strict';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { openShop } from '../../test/editor/support/shop.js';
import { openWindow, shows } from '../../test/editor/support/window.js';
import { projectRoot, writeFiles } from '../../test/helpers/scratch.js';

const size = { width: 1200, height: 780 };
const cycleTimeoutMs = 6 * 60_000;
const cards = [
  { id: '41', title: 'Totals ignore the discount', labels: ['bug'], criteria: ['10% off 200 gives 180'] },
  { id: '42', title: 'Coupons take off too little', labels: ['bug'] },
  { id: '43', title: 'Add an item count', labels: ['feature'] },
  { id: '44', title: 'Add gift wrapping', labels: ['blocked'] },
];
const settings = {
  'window.title': 'shop',
  'workbench.colorTheme': 'Default Dark Modern',
  'workbench.tips.enabled': false,
  'chat.disableAIFeatures': true,
};

const shop = await openShop({ cards, isRight: (prompt) => !prompt.includes('Title: Coupons') });
const project = {
  tracker: { kind: 'trello', board: shop.trello.shortLink },
  forge: { kind: 'github', repo: 'acme/shop' },
  agent: { kind: 'claude' },
  checks: { test: 'node --test' },
};
writeFiles(shop.dir, { 'tflo.json': JSON.stringify(project) });
// code-server hides GITHUB_TOKEN from extensions.
const env = { ...shop.env, ...shop.trello.env, GH_TOKEN: shop.github.token };
const window = await openWindow({ folder: shop.dir, env, settings });
const { page } = window;

/** These elements would show the server's address, or cover part of the picture. */
const hidden = '[id="status.host"], [id="status.forwardedPorts"], .notifications-toasts, .context-view';

async function take(name) {
  for (const frame of page.frames()) {
    const text = await frame.evaluate(textInSight, hidden);
    for (const ours of [tmpdir(), projectRoot, '127.0.0.1'])
      assert.ok(!text.includes(ours), `${name} would show ${ours}:\n${text}`);
  }
  await page.mouse.move(size.width / 3, 0);
  const png = await page.screenshot({ style: `${hidden} { display: none !important; }` });
  const webp = await page.evaluate(toWebp, png.toString('base64'));
  writeFiles(path.join(projectRoot, 'media/screenshots'), { [`${name}.webp`]: Buffer.from(webp) });
}

/** Runs in the page. */
function textInSight(selector) {
  const { document, innerHeight } = globalThis;
  const isInSight = (node) =>
    node.checkVisibility() && !node.closest(selector) && node.getBoundingClientRect().top < innerHeight;
  return [...document.querySelectorAll('body *')]
    .filter(isInSight)
    .flatMap((node) => [...node.childNodes].map((child) => child.nodeValue ?? ''))
    .join('');
}

/** Runs in the page. WebP is a third of the size of PNG. */
async function toWebp(base64) {
  const { createImageBitmap, OffscreenCanvas } = globalThis;
  const image = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))]));
  const canvas = new OffscreenCanvas(image.width, image.height);
  canvas.getContext('2d').drawImage(image, 0, 0);
  const blob = await canvas.convertToBlob({ type: 'image/webp', quality: 0.8 });
  return [...new Uint8Array(await blob.arrayBuffer())];
}

try {
  await page.setViewportSize(size);
  await window.openActivity('tflo');
  await window.boardRow(/#44/).waitFor();
  await window.toggleView('Pull requests');

  await window.runCommand('tflo: Start');
  await shows(window.statusBar, /#41/);
  await window.statusBar.click();
  await window.ticketRow(/#41 .*pull request #/).waitFor({ timeout: cycleTimeoutMs });
  await window.boardShows(/In Review ?1 #41/);
  await window.webview().getByRole('button', { name: 'Open Pull Request' }).first().waitFor();
  await take('proof');

  await window.runCommand('tflo: Start');
  await window.ticketRow(/#42 .*escalated/).waitFor({ timeout: cycleTimeoutMs });
  await window.statusBar.click();
  await window.webview().getByRole('radio').first().waitFor();
  await take('question');
} catch (error) {
  await window.screenshot('failed screenshots');
  throw error;
} finally {
  await window.close();
  await shop.close();
}
