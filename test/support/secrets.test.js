import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { branch, closeProjects, makeProject } from '../helpers/project.js';
import { writeScript } from '../helpers/git-fixture.js';
import { gitHubToken, randomLookingText } from '../helpers/made-up-secrets.js';
import { git, scratchFolder } from '../helpers/scratch.js';

const fix = { 'add.js': 'module.exports = (a, b) => a + b;\n' };
const [apiKey, stripeKey, token] = [
  randomLookingText('api'),
  randomLookingText('stripe'),
  gitHubToken('unknown'),
];
const password = 'orchard_*lamp-71';

function textBelow(folder) {
  const files = readdirSync(folder, { recursive: true }).map((name) => path.join(folder, name));
  return files.map((file) => (statSync(file).isFile() ? readFileSync(file, 'utf8') : '')).join('\n');
}

function assertHoldsNone(places, secrets) {
  for (const [place, text] of Object.entries(places))
    for (const secret of secrets)
      assert.ok(!text.replaceAll('\\', '').includes(secret), `${place} holds ${secret}`);
}

describe('Secrets in copied files and the environment', () => {
  afterEach(closeProjects);

  it('reach no commit, pull request, ticket, shared ref, prompt, log or terminal', async () => {
    const answer = {
      summary: `Fix sums with ${token}`,
      assumptions: [
        `The keys are ${apiKey}, ${stripeKey} and ${token}, and ${password} works in development.`,
      ],
    };
    const script = [
      {
        role: 'developer',
        attempt: 1,
        write: { ...fix, 'db.js': `connect('${password}');\n` },
        run: 'cat .env; echo $STRIPE_SECRET_KEY',
        answer,
      },
      { role: 'developer', write: { 'db.js': "connect('postgres', 'development', 3000);\n" }, answer },
    ];
    const project = await makeProject({ online: true, script, settings: { copy: ['.env'], shared: true } });
    project.write({
      '.env': `NODE_ENV=development\nPGPASSWORD=postgres\nexport MAIL_API_KEY="${apiKey}"\nDB_PASSWORD=${password}\n`,
    });
    const { all } = await project.expect(0, 'start', { env: { STRIPE_SECRET_KEY: stripeKey } });

    assert.match(project.calls('developer')[1].prompt, /the value of DB_PASSWORD in \.env: db\.js, line 1/);
    assert.match(project.github.pulls[0].body, /redacted\\?\] works in development/);
    assert.match(git(project.bare, 'show', `${branch}:db.js`), /'postgres', 'development'/);
    const outside = {
      GitHub: JSON.stringify(project.github.pulls),
      Trello: JSON.stringify(project.trello.writes()),
      remote: git(project.bare, 'log', '--all', '--patch'),
    };
    assertHoldsNone(outside, [apiKey, stripeKey, password, token]);
    const prompts = JSON.stringify(project.calls().map(({ prompt }) => prompt));
    const inside = { terminal: all, prompts, files: textBelow(project.memory) };
    assertHoldsNone(inside, [apiKey, stripeKey, password]);
  });

  it('stay known to later commands when no file or variable has them any more', async () => {
    const project = await makeProject({ settings: { copy: ['.env'] } });
    const prove = (code, env) => project.expect(code, 'prove --no-review', { env });
    project.write({ '.env': `DB_PASSWORD=${password}\n` });
    await prove(2, { STRIPE_SECRET_KEY: stripeKey });
    project.write({ '.env': '', ...fix, 'a.js': `a('${password}');`, 'b.js': `b('${stripeKey}');` });
    git(project.dir, 'switch', '-qc', 'work');
    git(project.dir, 'add', '-A');
    git(project.dir, 'commit', '-qm', 'Fix sums');
    const { all } = await prove(1);
    assert.match(all, /DB_PASSWORD in \.env: a\.js[^]*STRIPE_SECRET_KEY: b\.js/);
    const stored = textBelow(path.join(project.env.TFLO_HOME, 'repositories'));
    assertHoldsNone({ all, stored }, [password, stripeKey]);
  });

  it("do not hide gh's token from tflo when .env has it too", async () => {
    const project = await makeProject({
      online: 'github',
      apiPrefix: '/api/v3',
      settings: { copy: ['.env'] },
    });
    project.write({ '.env': `RELEASE_TOKEN=${project.github.token}\n` });
    const bin = scratchFolder('gh');
    writeScript(path.join(bin, 'gh'), `echo ${project.github.token}`);
    const env = { GITHUB_TOKEN: '', PATH: `${bin}${path.delimiter}${project.env.PATH}` };
    await project.expect(0, 'start', { env });
  });
});
