import assert from 'node:assert/strict';
import { parse } from 'yaml';
import { everyWorkflow, workflowFor } from '../helpers/actions-workflow.js';

const stepsOf = ({ jobs }) => Object.values(jobs).flatMap(({ steps }) => steps);
const runsTflo = ({ run = '' }) => /^(exec )?tflo /m.test(run);
const named = (value) => [...JSON.stringify(value).matchAll(/\b(secrets|vars)\.(\w+) \}\}/g)];
const secretsOf = (value) => named(value).flatMap(([, kind, name]) => (kind === 'secrets' ? name : []));

describe('The Actions workflow', () => {
  let drafts;
  before(async () => (drafts = await everyWorkflow()));
  const always = (title, check) =>
    it(title, () => drafts.forEach((draft) => check(parse(draft.text), draft)));

  always('installs bubblewrap, and allows user namespaces, before a job runs', ({ jobs }) => {
    const { steps } = jobs.dispatch;
    const before = steps.slice(0, steps.findIndex(runsTflo)).map(({ run }) => run);
    assert.match(before.join('\n'), /apt-get install --yes bubblewrap[^]*unprivileged_userns=0/);
  });

  always("has only triggers that run the default branch's copy, and checks out nothing else", (workflow) => {
    const triggers = Object.keys(workflow.on).filter((name) => name !== 'issues');
    assert.deepEqual(triggers, ['schedule', 'workflow_dispatch']);
    const checkouts = stepsOf(workflow).filter(({ uses }) => uses?.startsWith('actions/checkout@'));
    const ref = '${{ github.event.repository.default_branch }}';
    assert.deepEqual(
      checkouts.map((step) => step.with),
      Array(2).fill({ ref, 'fetch-depth': 0, 'persist-credentials': false }),
    );
  });

  always("lets a cancelled job's signal reach the dispatch", ({ jobs }) =>
    assert.match(jobs.dispatch.steps.at(-1).run, /^exec tflo sync --run/m),
  );

  always('has no expression in a script, and reads nothing that people write', (workflow, { text }) => {
    assert.deepEqual(
      stepsOf(workflow).filter(({ run }) => run?.includes('${{')),
      [],
    );
    assert.doesNotMatch(text, /github\.(head_ref|event\.(?!repository\.default_branch))/);
    for (const { run } of stepsOf(workflow).filter(runsTflo))
      assert.match(run, /::stop-commands::.*^(exec )?tflo /ms);
  });

  always('has the least permissions, and bounds every job', ({ permissions, jobs }) => {
    assert.deepEqual(
      [permissions, ...Object.values(jobs).map((job) => job.permissions)],
      [{}, { contents: 'read' }, { contents: 'read' }],
    );
    assert.ok(Object.values(jobs).every((job) => job['timeout-minutes'] > 0));
  });

  always(
    'runs one pass at a time, and each dispatch by itself',
    ({ concurrency, jobs: { pass, dispatch } }) => {
      assert.deepEqual(
        [concurrency, pass.concurrency, dispatch.concurrency, dispatch.strategy['fail-fast']],
        [undefined, { group: 'tflo-pass' }, { group: 'tflo-dispatch-${{ matrix.key }}' }, false],
      );
    },
  );

  always(
    'gives secrets only to the steps that run tflo, and lists all that must be set',
    (workflow, { needs }) => {
      assert.deepEqual(secretsOf(workflow), secretsOf(stepsOf(workflow).filter(runsTflo)));
      assert.deepEqual(
        new Set(named(workflow).map(([, kind, name]) => `${kind} ${name}`)),
        new Set(needs.map(({ kind, name }) => `${kind === 'secret' ? 'secrets' : 'vars'} ${name}`)),
      );
    },
  );

  const webhooks = ['ENGINEERING', 'OPERATIONS', 'SECURITY'].map((name) => `TFLO_WEBHOOK_${name}`);
  for (const [kind, program, ...keys] of [
    ['claude', '@anthropic-ai/claude-code', 'ANTHROPIC_API_KEY'],
    ['codex', '@openai/codex', 'CODEX_API_KEY'],
    ['gemini', '@google/gemini-cli', 'GEMINI_API_KEY'],
    ['opencode', 'opencode-ai', 'ANTHROPIC_API_KEY', 'OPENAI_API_KEY'],
    ['copilot', '@github/copilot', 'COPILOT_GITHUB_TOKEN'],
  ]) {
    it(`installs ${kind}, and gives it its key, only where it runs`, async () => {
      const { text, warnings } = await workflowFor({ agent: { kind }, tracker: { kind: 'github' } });
      const { on, jobs } = parse(text);
      assert.deepEqual(text.match(/(?<=npm install --global ).*/g), [
        `--allow-scripts=${program} ${program}`,
      ]);
      assert.deepEqual(secretsOf(jobs.pass), ['TFLO_TOKEN', ...webhooks]);
      assert.deepEqual(secretsOf(jobs.dispatch), ['TFLO_TOKEN', ...webhooks, ...keys]);
      assert.deepEqual([on.issues.types, warnings], [['labeled', 'unlabeled'], []]);
    });
  }

  it("gives both jobs Trello's secrets and the project's folder", async () => {
    const workflow = parse(
      (await workflowFor({ tracker: { kind: 'trello', board: 'a' } }, 'apps/a: b')).text,
    );
    assert.equal(workflow.on.issues, undefined);
    assert.deepEqual(
      stepsOf(workflow)
        .filter(runsTflo)
        .map((step) => [step['working-directory'], ...secretsOf(step).slice(1, 3)]),
      Array(2).fill(['apps/a: b', 'TRELLO_API_KEY', 'TRELLO_TOKEN']),
    );
    assert.equal((await workflowFor({}, '${{ github.token }}')).kind, 'settings');
  });

  it('warns of what cannot work in a job', async () => {
    const { warnings } = await workflowFor({
      roles: { reviewer: { agent: { kind: 'acp', command: ['mine'] } } },
    });
    assert.match(warnings.join('\n'), /tickets\/.*\n.*"manual".*\n.*add a step/);
  });
});
