import assert from 'node:assert/strict';
import { readBody, withTicks } from '../../../src/integrations/github/issues/body.ts';
import { criteriaOf, descriptionText } from '../../../src/playbooks/story.ts';
import { withoutLaterTicks } from '../../../src/triage/criteria.ts';
import { openTicket } from './ticket-fixture.js';

describe("A ticket's section of acceptance criteria", () => {
  it('is the only place where a box is ticked, and that box then still counts', async () => {
    const body = '## Tasks\n- [ ] A\n## Acceptance criteria\n- [ ] A\n- [x] B\n';
    const ticked = body.replace('criteria\n- [ ]', 'criteria\n- [x]');
    assert.equal(withTicks(body, ['A']), ticked);
    const { tracker, text, read } = openTicket(body);
    const first = await read();
    await tracker.tick('1', ['A']);
    assert.equal(text(), ticked);
    const second = withoutLaterTicks(await read(), first);
    assert.deepEqual(criteriaOf(withoutLaterTicks(await read(), second)), ['A']);
  });

  it('is not shown to the agent if it is empty', () => {
    const shown = (body) => descriptionText(readBody(body));
    assert.equal(shown('Why\n\n## Acceptance Criteria\n\n- [ ] A\n\n## Notes\nB'), 'Why\n\n## Notes\nB');
    assert.equal(shown('## Acceptance Criteria\n\n1. A'), '## Acceptance Criteria\n\n1. A');
  });
});
