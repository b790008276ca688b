import assert from 'node:assert/strict';
import { toFailure, toMergeRefusal } from '../../../src/integrations/github/api/failures.ts';
import { hasTag } from '../../../src/model/failure.ts';

describe("Reading GitHub's refusals", () => {
  const tags = ['forbidden', 'unseen-push', 'pull-exists', 'no-drafts'];
  const long = 'Another remark. '.repeat(40);
  const read = (status, errors, goal = 'do it') =>
    toFailure({ status, message: '', response: { headers: {}, data: { message: 'No', errors } } }, goal);
  const tagOf = (problem) => tags.find((tag) => hasTag(problem, tag));

  for (const [status, errors, tag] of [
    [403, [], 'forbidden'],
    [401, ['the token is not allowed to'], undefined],
    [422, [{ field: 'head', code: 'invalid' }], 'unseen-push'],
    [422, [{ message: 'No commits between a and b' }], 'unseen-push'],
    [422, ['A pull request already exists for acme:work.'], 'pull-exists'],
    [422, [long, 'Draft pull requests are not supported in this repository.'], 'no-drafts'],
    [422, ['Reference already exists'], undefined],
    [502, ['No commits between a and b'], undefined],
  ]) {
    it(`tags a ${status} with ${JSON.stringify(errors.at(-1) ?? 'no detail')} as ${tag ?? 'nothing'}`, () => {
      const problem = read(status, errors);
      assert.equal(tagOf(problem), tag);
      assert.deepEqual(Object.keys(JSON.parse(JSON.stringify(problem))), ['failed', 'kind', 'cause', 'fix']);
    });
  }

  it("does not match tflo's own part of the message", () => {
    assert.equal(tagOf(read(422, [], 'add the label "no commits between"')), undefined);
  });

  for (const [words, status, tag] of [
    ['Head branch was modified.', 409, 'head-moved'],
    ['Changes must be made through the merge queue', 405, 'needs-queue'],
    ['Merge already in progress', 405, 'lost-race'],
    ['Base branch was modified.', undefined, 'lost-race'],
    ['Pull Request is not mergeable', 405, 'not-mergeable'],
    ['At least 1 approving review is required.', 405, undefined],
  ]) {
    it(`tags the refused merge "${words}" as ${tag ?? 'nothing'}, however much comes before`, () => {
      assert.deepEqual(
        [toMergeRefusal(words, status).tag, toMergeRefusal(long + words, status).tag],
        [tag, tag],
      );
    });
  }
});
