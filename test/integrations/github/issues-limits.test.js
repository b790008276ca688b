import assert from 'node:assert/strict';
import { useGitHub } from '../../helpers/github-issues.js';

describe('GitHub Issues: paging and lost replies', () => {
  const start = useGitHub();

  it('reads a long list that ends on a full page, and finds the issue that comes after it', async () => {
    const { github, tracker } = await start();
    for (let count = 0; count < 1000; count++) github.addIssue();
    assert.equal((await tracker.board()).cards?.length, 1000);
    github.addIssue();
    assert.equal((await tracker.board()).cards?.length, 1001);
  });

  it('finishes a move when the removal of one of its old labels gets no reply', async () => {
    const { github, tracker } = await start();
    const issue = github.addIssue({ labels: ['To-Do', 'In-Progress'] });
    github.fault('DELETE', 'drop');
    assert.equal(await tracker.move('1', { id: 'review', name: 'In Review' }), undefined);
    assert.deepEqual(issue.labels, ['In Review']);
  });
});
