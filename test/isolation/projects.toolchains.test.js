// Ordinary projects, which must be proven in the sandbox with no opening.
import assert from 'node:assert/strict';
import { exec } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { promisify } from 'node:util';
import { findChromium } from '../helpers/editor/ensure.js';
import { runCli } from '../helpers/project.js';
import { git, makeRepository, sandboxEnvironment, scratchFolder, writeFiles } from '../helpers/scratch.js';
import { toolchainEnvironment } from '../helpers/toolchains.js';

const token = 'w8Rk2nVq7Xc4Jm9Tz5Hb';
const shell = async (command, cwd, env) => (await promisify(exec)(command, { cwd, env })).stdout;

/** `prepare` runs in the checkout, outside the sandbox. The change turns `a + b` in `source` around. */
async function prove({ files, source, prepare = ':', afterwards, settings, env }) {
  const { dir } = makeRepository({ '.gitignore': 'node_modules\n.venv\ntarget\n__pycache__\n', ...files });
  await shell(`${prepare} && git add -A && git commit --allow-empty -qm Lock && git push -q`, dir, env);
  await afterwards?.(dir);
  git(dir, 'switch', '-qc', 'change');
  writeFiles(dir, { [source]: files[source].replace('a + b', 'b + a') });
  git(dir, 'commit', '-qam', 'Turn the sum around');
  git(dir, 'switch', '-q', 'main');
  writeFiles(dir, { 'tflo.json': JSON.stringify(settings) });
  const { code, all } = await runCli(['prove', 'change', '--no-review'], { cwd: dir, env });
  assert.equal(code, 0, all);
  assert.doesNotMatch(all, /No test loads/);
}

describe('an ordinary project in the sandbox', function () {
  this.timeout(300_000);
  let server;
  afterEach(() => server?.close().closeAllConnections());

  /** Serves `routesAt(address)` to those who have the token, and lists what it has served. */
  async function startRegistry(routesAt) {
    const served = [];
    server = createServer(({ url, headers }, reply) => {
      const body = routesAt(`http://${headers.host}`)[url];
      if (!headers.authorization?.endsWith(token)) return reply.writeHead(401).end();
      served.push(url);
      reply.writeHead(body ? 200 : 404).end(Buffer.isBuffer(body) ? body : JSON.stringify(body));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return { host: `127.0.0.1:${server.address().port}`, served };
  }

  const testWithoutToken = `const assert = require('node:assert');
    const { execSync } = require('node:child_process');
    require('node:test').it('adds', () => {
      assert.equal(require('./add.js')(require('two'), 3), 5);
      assert.doesNotMatch(execSync('env; cat ~/.npmrc').toString(), /${token.slice(0, 6)}/);
      assert.ok(!require('node:fs').existsSync('.pnpm-store'));
    });`;

  for (const [manager, place] of [
    ['pnpm', "the user's .npmrc"],
    ['npm', "a variable that the project's .npmrc names"],
  ]) {
    it(`installs with ${manager} from a registry whose token is in ${place}, which only setup gets`, async () => {
      const env = toolchainEnvironment({ ...sandboxEnvironment(), SHOP_NPM_TOKEN: token });
      const [library, manifest] = [scratchFolder('two'), { name: 'two', version: '1.0.0' }];
      writeFiles(library, { 'package.json': JSON.stringify(manifest), 'index.js': 'module.exports = 2;' });
      const [{ filename, integrity }] = JSON.parse(await shell('npm pack --json', library, env));
      const { host, served } = await startRegistry((address) => ({
        '/two.tgz': readFileSync(path.join(library, filename)),
        '/two': {
          ...{ name: 'two', 'dist-tags': { latest: '1.0.0' } },
          versions: { '1.0.0': { ...manifest, dist: { tarball: `${address}/two.tgz`, integrity } } },
        },
      }));
      const login = (value) => `//${host}/:_authToken=${value}\n`;
      const settings = `registry=http://${host}/\naudit=false\nupdate-notifier=false\n`;
      writeFiles(env.HOME, { '.npmrc': settings + (manager === 'pnpm' ? login(token) : '') });
      await prove({
        files: {
          'package.json': JSON.stringify({
            dependencies: { two: '1.0.0' },
            scripts: { test: 'node --test' },
          }),
          'add.js': 'module.exports = (a, b) => a + b;\n',
          'test.js': testWithoutToken,
          ...(manager === 'npm' && { '.npmrc': login('${SHOP_NPM_TOKEN}') }),
        },
        ...{ source: 'add.js', prepare: `${manager} install`, env },
        afterwards: () => served.splice(0),
        settings: { checks: { test: `${manager} test` } },
      });
      assert.ok(served.includes('/two.tgz'));
    });
  }

  it("runs pytest in the checkout's activated virtual environment", async () => {
    const env = toolchainEnvironment(sandboxEnvironment());
    await prove({
      files: {
        'shop.py': 'def add(a, b):\n    return a + b\n',
        'test_shop.py': 'import shop, two\n\n\ndef test_add():\n    assert shop.add(two.two, 3) == 5\n',
      },
      ...{ source: 'shop.py', env, settings: { checks: { test: 'python -m pytest -v' } } },
      prepare: `python3 -m venv --without-pip --system-site-packages .venv &&
        for folder in .venv/lib/*/site-packages; do echo 'two = 2' > $folder/two.py; done`,
      afterwards: (dir) =>
        Object.assign(env, { VIRTUAL_ENV: `${dir}/.venv`, PATH: `${dir}/.venv/bin:${env.PATH}` }),
    });
  });

  it('builds with a Go module that the user has downloaded, offline', async () => {
    const env = toolchainEnvironment({ ...sandboxEnvironment(), GONOSUMDB: '*' });
    const proxy = scratchFolder('proxy');
    const module = 'module example.com/two\n';
    writeFiles(proxy, {
      'example.com/two/@v/v1.0.0.mod': module,
      'example.com/two/@v/v1.0.0.info': '{"Version":"v1.0.0"}',
      'example.com/two@v1.0.0/two.go': 'package two\n\nconst Two = 2\n',
    });
    const zip = `import zipfile; zipfile.ZipFile('example.com/two/@v/v1.0.0.zip', 'w').write('example.com/two@v1.0.0/two.go')`;
    await shell(`python3 -c "${zip}"`, proxy, env);
    env.GOFLAGS += ' -modcacherw';
    await prove({
      files: {
        'go.mod': 'module shop\n\ngo 1.21\n\nrequire example.com/two v1.0.0\n',
        'add.go': 'package shop\n\nfunc Add(a, b int) int { return a + b }\n',
        'add_test.go': `package shop\n\nimport ("testing"; "example.com/two")
          func TestAdd(t *testing.T) { if Add(two.Two, 3) != 5 { t.Fail() } }\n`,
      },
      ...{ source: 'add.go', prepare: `GOPROXY=file://${proxy} go mod tidy`, env },
      settings: { checks: { test: 'go test -v ./...' } },
    });
  });

  for (const way of ['that setup fetches with a token', 'that the user has downloaded, offline']) {
    it(`builds with a crate ${way}`, async () => {
      const isOffline = way.endsWith('offline');
      const env = toolchainEnvironment({ ...sandboxEnvironment(), CARGO_NET_OFFLINE: String(isOffline) });
      const manifest = (name) => `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n`;
      const library = scratchFolder('two');
      writeFiles(library, { 'Cargo.toml': manifest('two'), 'src/lib.rs': 'pub const TWO: i32 = 2;\n' });
      await shell('cargo package -q --no-verify', library, env);
      const crate = readFileSync(path.join(library, 'target/package/two-1.0.0.crate'));
      const cksum = createHash('sha256').update(crate).digest('hex');
      const { host } = await startRegistry((address) => ({
        '/config.json': { dl: `${address}/crates`, 'auth-required': true },
        '/3/t/two': { name: 'two', vers: '1.0.0', deps: [], features: {}, cksum },
        '/crates/two/1.0.0/download': crate,
      }));
      writeFiles(env.HOME, {
        '.cargo/config.toml': `[registries.shop]\nindex = "sparse+http://${host}/"\ncredential-provider = "cargo:token"\n`,
        '.cargo/credentials.toml': `[registries.shop]\ntoken = "${token}"\n`,
      });
      await prove({
        files: {
          'Cargo.toml': `${manifest('shop')}[dependencies]\ntwo = { version = "1", registry = "shop" }\n`,
          'src/lib.rs': `pub fn add(a: i32, b: i32) -> i32 { a + b }\n#[test]\nfn adds() { assert_eq!(add(two::TWO, 3), 5); }\n`,
        },
        ...{ source: 'src/lib.rs', prepare: 'CARGO_NET_OFFLINE=false cargo fetch', env },
        afterwards: () => isOffline || rmSync(path.join(env.HOME, '.cargo/registry'), { recursive: true }),
        settings: { setup: isOffline ? '' : 'cargo fetch', checks: { test: 'cargo test --lib' } },
      });
    });
  }

  it("tests a page in a Chromium that is in Playwright's folder", async () => {
    const env = toolchainEnvironment(sandboxEnvironment());
    const browser = '.cache/ms-playwright/chromium-1/chrome';
    // A distribution's `chromium` is a script that needs the machine's tools.
    writeFiles(env.HOME, { [browser]: `#!/bin/sh\nPATH=/usr/bin:/bin exec '${findChromium()}' "$@"\n` });
    const flags = `--headless --disable-gpu --disable-background-networking --disable-component-update ${process.getuid() === 0 ? '--no-sandbox' : ''}`;
    await prove({
      files: {
        'add.js': 'const add = (a, b) => a + b;\n',
        'test.js': `const exec = require('node:util').promisify(require('node:child_process').exec);
          require('node:test').it('adds', async (t) => {
            const page = '<body><script>' + require('node:fs').readFileSync('add.js') + 'document.write("=" + add(2, 3))</script>';
            const server = require('node:http').createServer((_, reply) => reply.setHeader('content-type', 'text/html').end(page)).listen(8080);
            t.after(() => server.close());
            const { stdout } = await exec('$PLAYWRIGHT_BROWSERS_PATH/chromium-1/chrome ${flags} --dump-dom http://localhost:8080');
            require('node:assert').match(stdout, /=5/);
          });`,
      },
      ...{ source: 'add.js', prepare: `chmod +x ~/${browser}`, env },
      settings: { checks: { test: 'node --test test.js' } },
    });
  });
});
