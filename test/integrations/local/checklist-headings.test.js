import assert from 'node:assert/strict';
import { readBody } from '../../../src/integrations/github/issues/body.ts';
import { criteriaOf } from '../../../src/playbooks/story.ts';

describe('Boxes under a small heading, in an issue that is laid out like a form', () => {
  const cases = [
    ['Checklist', ['Sums are right', 'I can see the total'], true],
    ['✅ QA check list', ['Sums are right'], true],
    ['Tests', ['An empty cart costs nothing'], true],
    ['Action items', ['Round to cents'], true],
    ['Backend', ['Reject duplicate orders'], true],
    ['Checklist', ['I have searched the issues', 'Logs are attached'], false],
    ['Checklist', ['The issue exists on a clean installation'], false],
    ['Checks', ['Read the contributing guide', 'Logs are attached'], false],
    ['Component', ['Cart', 'Checkout'], false],
  ];
  for (const [heading, boxes, areCriteria] of cases)
    it(`"${boxes[0]}" under "${heading}" is ${areCriteria ? 'a' : 'no'} criterion`, () => {
      const list = boxes.map((text) => `- [ ] ${text}`).join('\n');
      const body = `### Context\n\nSums are wrong.\n\n### ${heading}\n\n${list}`;
      assert.deepEqual(criteriaOf(readBody(body)), areCriteria ? boxes : []);
    });
});
