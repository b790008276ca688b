import assert from 'node:assert/strict';
import { parseSteering } from '../../src/editor/chat/route.ts';

describe('a slash command that steers a ticket', () => {
  const tickets = [{ id: '42' }, { id: 'flow-1' }];
  const cases = [
    ['tell', 'Keep the alias', { text: 'Keep the alias' }],
    ['tell', '42 Keep the alias', { id: '42', text: 'Keep the alias' }],
    ['tell', '#7: Keep it,\nplease', { id: '7', text: 'Keep it,\nplease' }],
    ['tell', '3 retries are enough', { text: '3 retries are enough' }],
    ['rework', 'flow-1 Rename it', { id: 'flow-1', text: 'Rename it' }],
    ['answer', 'edit Use a map', { text: 'edit Use a map' }],
    ['diff', '7', { id: '7', text: '' }],
    ['take-over', "don't", { text: "don't" }],
  ];
  for (const [command, prompt, expected] of cases)
    it(`reads /${command} ${JSON.stringify(prompt)}`, () => {
      assert.deepEqual(parseSteering({ command, prompt }, tickets), { command, ...expected });
    });

  it('leaves other commands and plain words to the phrases', () => {
    for (const command of ['start', undefined])
      assert.equal(parseSteering({ command, prompt: 'tell 42 this' }, tickets), undefined);
  });
});
