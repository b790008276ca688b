// The panel's page, inside a window.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { eventually } from '../../helpers/scratch.js';

const axeSource = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

/** Each theme's name, and the kind that the editor tells a webview. */
export const themes = {
  'Light Modern': 'vscode-light',
  'Dark Modern': 'vscode-dark',
  'Dark High Contrast': 'vscode-high-contrast',
};

export function panelOf(window) {
  const locator = (selector, options) => window.webview().locator(selector, options);
  const evaluate = (work, argument) => locator('body').evaluate(work, argument);
  const tab = (name) => locator('.pages button', { hasText: name });
  return {
    locator,
    /** `work` gets the page's body. */
    evaluate,
    showPage: (name) => tab(name).click(),
    async showTicket(id) {
      if ((await tab('Tickets').getAttribute('aria-current')) !== 'page') await tab('Tickets').click();
      const value = await locator('.pages option', { hasText: `#${id} ` }).getAttribute('value');
      await locator('.pages select').selectOption(value);
      await locator('h1', { hasText: `#${id} ` }).waitFor();
    },
    /** Puts that line of an unfiltered log at the top. */
    scrollLogTo: (line) =>
      locator('.timeline').evaluate(
        (node, index) => node.scrollTo(0, index * parseFloat(node.style.getPropertyValue('--row'))),
        line - 1,
      ),
    rowInSight: (text) =>
      eventually(`"${text}" in sight`, () =>
        evaluate((body, wanted) => {
          const row = [...body.querySelectorAll('.line .message')].find(
            (each) => each.textContent === wanted,
          );
          const [box, frame] = [row, row?.closest('.timeline')].map((each) => each?.getBoundingClientRect());
          return box && box.top >= frame.top && box.bottom <= frame.bottom;
        }, text),
      ),
    /** As if the extension had sent it. */
    receive: (message) =>
      evaluate((body, data) => body.ownerDocument.defaultView.postMessage(data, '*'), message),
    async useTheme(name) {
      await window.runCommand('Preferences: Color Theme');
      await window.quickInput.widget.getByPlaceholder(/Select Color Theme/).fill(name);
      await window.quickInput.rows
        .filter({ has: window.page.getByText(name, { exact: true }) })
        .first()
        .click();
      await window.quickInput.widget.waitFor({ state: 'hidden' });
      await eventually(name, () =>
        evaluate((body, kind) => body.dataset.vscodeThemeKind === kind, themes[name]),
      );
    },
    /** What axe objects to, one line for each element. */
    async violations() {
      const frame = await (await locator('body').elementHandle()).ownerFrame();
      if (!(await frame.evaluate('"axe" in window'))) await frame.evaluate(axeSource);
      // It would fetch the stylesheet, which the page's policy forbids.
      const { violations } = await frame.evaluate('axe.run({ preload: false, resultTypes: ["violations"] })');
      return violations.flatMap(({ id, nodes }) =>
        nodes.map(({ target, failureSummary }) => `${id} at ${target}: ${failureSummary}`),
      );
    },
  };
}
