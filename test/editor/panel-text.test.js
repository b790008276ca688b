import assert from 'node:assert/strict';
import { sanitizeLine, sanitizeLines, safeAddress } from '../../src/editor/sanitize.ts';
import { spentText } from '../../src/editor/wording.ts';
import { registerSecret } from '../../src/support/secrets.ts';

describe('text in the editor', () => {
  const hostile = [
    ['[Go](command:x)', '[Go](command:x)'],
    ['$(zap) $(sync~spin)', '$(zap) $(sync~spin)'],
    ['[Go]\u001b[0m(command:x)', '[Go](command:x)'],
    ['$\u202e\u0000(zap)', '$(zap)'],
    ['total(cart) costs $5', 'total(cart) costs $5'],
  ];
  for (const [given, read] of hostile) {
    it(`shows ${JSON.stringify(read)} with no link or icon, from ${given.length} characters`, () => {
      for (const shown of [sanitizeLine(given), sanitizeLines([given])]) {
        assert.doesNotMatch(shown, /[\]$]\(/);
        assert.equal(shown.replaceAll('\u200b', ''), read);
      }
    });
  }

  it('hides a token, even where the line is cut in the middle of it', () => {
    registerSecret('a-token-for-the-editor-test');
    assert.equal(sanitizeLine('Bad a-token-for-the-editor-test', 16), 'Bad [redacted]');
  });

  const addresses = [
    ['https://trello.com/c/aBc', true],
    ['http://127.0.0.1:3000/pull/1', true],
    ['file:///shop/tickets/1-sums.md', true],
    ['file://server/share/x', false],
    ['file:////server/share/x', false],
    ['command:workbench.action.terminal.new', false],
    [' JavaScript:alert(1)', false],
    ['vscode://some.extension/run', false],
    ['', false],
  ];
  for (const [address, isOpened] of addresses) {
    it(`${isOpened ? 'opens' : 'does not open'} "${address}"`, () => {
      assert.equal(safeAddress(address) !== undefined, isOpened);
    });
  }

  it('never shows an unknown or a small cost as zero', () => {
    const spent = [{}, { usd: 0.001 }, { usd: 1.5 }].map((usage) =>
      spentText({ status: 'done', spentMs: 2000, usage }),
    );
    assert.deepEqual(spent, ['2.0 s', '2.0 s · <$0.01', '2.0 s · $1.50']);
  });
});
