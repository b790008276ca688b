import assert from 'node:assert/strict';
import { chmodSync, existsSync, mkdirSync, readdirSync, symlinkSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { allowsAddress } from '../../src/isolation/sandbox/network/rules.ts';
import { maxAgeMs, prepareCache, removeUnusedCaches } from '../../src/isolation/sandbox/packages/caches.ts';
import { hostsInFile, isPackageFile } from '../../src/isolation/sandbox/packages/registries.ts';
import { linkInto } from '../../src/isolation/sandbox/packages/reuse.ts';
import { findTokenVariables, netrcFor, readSettings } from '../../src/isolation/sandbox/packages/settings.ts';
import { redact } from '../../src/support/secrets.ts';
import { scratchFolder, writeFiles } from '../helpers/scratch.js';

describe("the hosts that a project's files name", () => {
  const [yes, no] = ['https://packages.example.com/a', 'https://other.example.com/a'];
  const files = {
    'web/package-lock.json': `{ "resolved": "${yes}", "funding": { "url": "${no}" } }`,
    'pnpm-lock.yaml': `resolution: {tarball: ${yes}}\ndeprecated: see ${no}`,
    'yarn.lock': `# ${no}\n  resolved "${yes}#1"`,
    '.npmrc': `@shop:registry=${yes}\nhttps-proxy=${no}\n; registry=${no}\ninit-author-url=${no}`,
    'pyproject.toml': `Homepage = "${no}"\n[[tool.uv.index]]\nurl = "${yes}"`,
    'requirements/dev.txt': `--index-url ${yes.replace('//', '//me:${TOKEN}@')} # ${no}`,
    'Cargo.lock': `source = "git+ssh://git@packages.example.com/a"`,
    'composer.lock': `{ "type": "zip", "url": "${yes}" }, { "type": "custom", "url": "${no}" }`,
    'pom.xml': `<url>${no}</url><repository><url>${yes}</url></repository>`,
    'build.gradle.kts': `maven { url = uri("${yes}") }\nurl = "${no}"`,
    'gradle.properties': `mavenRepoUrl=${yes}\nsystemProp.sonar.host.url=${no}`,
    'gradle/wrapper/gradle-wrapper.properties': `distributionUrl=${yes.replace(':', '\\:')}`,
  };
  for (const [file, text] of Object.entries(files))
    it(`are only the download addresses in ${file}`, () => {
      assert.ok(isPackageFile(file));
      assert.deepEqual(hostsInFile({ path: file, text }), ['packages.example.com:443']);
    });

  it('never lead to this machine', () => {
    const rules = { hosts: ['example.com:8080'], openedHosts: [], web: false };
    const endpoint = { host: 'example.com', port: 8080 };
    assert.ok(allowsAddress(rules, endpoint, '127.0.0.1'));
    assert.ok(!allowsAddress({ ...rules, remoteHosts: rules.hosts }, endpoint, '127.0.0.1'));
  });
});

describe("the user's package settings", () => {
  const url = 'https://packages.example.com/';
  const files = {
    '.npmrc': `registry=${url}\n//packages.example.com/:_authToken=TOKEN\n; _auth="TOKEN"\nproxy=http://PROXY`,
    '.yarnrc': `registry "${url}"\n"//packages.example.com/:_authToken" TOKEN`,
    '.yarnrc.yml': `npmRegistryServer: "${url}"\nnpmAuthToken: TOKEN\nnpmAuthIdent: "me:TOKEN"`,
    '.bunfig.toml': `[install.scopes]\nshop = { token = "TOKEN", url = "${url}" }`,
    'pip.conf': `[global]\nindex-url = ${url.replace('//', '//me:TOKEN@')}`,
    env: `GOPROXY=${url.replace('//', '//TOKEN@')},direct`,
    config: `BUNDLE_MIRROR__ALL: "${url}"\nBUNDLE_GEMS__EXAMPLE__COM: "me:TOKEN"`,
    'settings.xml': `<mirror><url>${url}</url></mirror><password>TOKEN</password><proxies>PROXY</proxies>`,
    'NuGet.Config': `<packageSources><add key="a" value="${url}"/></packageSources><add key="ClearTextPassword" value="TOKEN"/>`,
    'gradle.properties': `repoUrl=${url}\nrepoPassword=TOKEN\nsystemProp.https.proxyHost=PROXY`,
  };
  for (const [index, [name, text]] of Object.entries(files).entries())
    it(`keep the registry in ${name}, and lose the token`, async () => {
      const [folder, token] = [scratchFolder(), `k7Qz3mWv9pLx2Rt${index}B`];
      writeFiles(folder, { [name]: text.replaceAll('TOKEN', token) });
      const file = await readSettings(path.join(folder, name));
      assert.ok(file.text.includes(token) && !file.text.includes('PROXY\n') && !/[>/=]PROXY/.test(file.text));
      assert.ok(!file.withoutTokens.includes(token) && file.withoutTokens.includes(url), file.withoutTokens);
      assert.deepEqual(hostsInFile(file), ['packages.example.com:443']);
      assert.equal(redact(token), '[redacted]');
    });

  for (const [name, text] of [
    ['.npmrc', '@shop:registry=https://npm-proxy.fury.io/madeupmadeupmadeup/shop/'],
    ['pip.conf', 'extra-index-url = https://packages.example.com/w8Rk2mQz5vTn9pLc/shop/simple/'],
    ['config', 'BUNDLE_HTTPS://GEMS__EXAMPLE__COM/: "me:madeupmadeupmadeup"'],
  ])
    it(`lose the token in ${text}`, async () => {
      const folder = scratchFolder();
      writeFiles(folder, { [name]: text });
      assert.doesNotMatch((await readSettings(path.join(folder, name))).withoutTokens, /madeup|w8Rk/);
    });

  it("give `setup` a variable that the base names only if it is a registry's", () => {
    const names = ['SHOP_NPM_TOKEN', 'AWS_SECRET_ACCESS_KEY', 'DOCKER_REGISTRY_PASSWORD'];
    const env = Object.fromEntries([...names, 'MY_TOKEN'].map((name) => [name, 'h4Tn8cVb2Ks6Yw1Jd']));
    const npmrc = (...used) => [
      { path: '.npmrc', text: used.map((name) => `_authToken=\${${name}}`).join('\n') },
    ];
    const { forSetup, refused } = findTokenVariables(env, npmrc('MY_TOKEN'), npmrc(...names));
    assert.deepEqual([forSetup, refused], [['MY_TOKEN', names[0]], names.slice(1)]);
  });

  it('keep only the logins of registries in .netrc', () => {
    const text =
      'machine a.example.com login me password one\nmachine b.example.com password two\ndefault password three';
    assert.equal(netrcFor(text, ['a.example.com']), 'machine a.example.com login me password one\n');
  });
});

describe("a worktree's package cache", () => {
  async function oldCache(isSetup) {
    const [data, owner] = [path.join(scratchFolder(), 'shop'), scratchFolder()];
    const cache = path.join(data, 'caches/one');
    await prepareCache(cache, owner, isSetup);
    writeFiles(cache, { 'built/go/file': '' });
    chmodSync(path.join(cache, 'built/go'), 0o555);
    const longAgo = new Date(Date.now() - maxAgeMs - 1000);
    utimesSync(path.join(cache, 'created'), longAgo, longAgo);
    return { data, cache, owner, isFull: () => existsSync(path.join(cache, 'built/go/file')) };
  }

  it('expires, but only when `setup` can fill it again', async () => {
    const [withSetup, without] = [await oldCache(true), await oldCache(false)];
    for (const { cache, owner } of [withSetup, without]) await prepareCache(cache, owner, false);
    assert.deepEqual([withSetup.isFull(), without.isFull()], [true, false]);
    await prepareCache(withSetup.cache, withSetup.owner, true);
    assert.ok(!withSetup.isFull());
  });

  it('goes with its worktree', async () => {
    const { data, cache, owner, isFull } = await oldCache(true);
    await removeUnusedCaches(data);
    assert.ok(isFull());
    await prepareCache(cache, path.join(owner, 'gone'), false);
    await removeUnusedCaches(data);
    assert.ok(!existsSync(cache));
  });

  it("gets links to the user's downloads, and none through a link that was planted in it", async () => {
    const [from, to, elsewhere] = [scratchFolder(), scratchFolder(), scratchFolder()];
    writeFiles(from, { 'a/one.jar': '', 'b/two.jar': '' });
    mkdirSync(path.join(to, 'a'));
    symlinkSync(elsewhere, path.join(to, 'b'));
    await linkInto(from, to, /\.jar$/);
    assert.deepEqual([readdirSync(path.join(to, 'a')), readdirSync(elsewhere)], [['one.jar'], []]);
  });
});
