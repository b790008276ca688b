// What package managers get in the sandbox: the usual registries, and caches that tflo keeps for the project.
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import type { Access, Mount } from '../../model/sandbox.ts';
import type { Places } from './places.ts';

const registries = [
  ...['registry.npmjs.org', 'registry.yarnpkg.com', 'repo.yarnpkg.com', 'nodejs.org', 'jsr.io', 'npm.jsr.io'],
  ...['pypi.org', 'files.pythonhosted.org', 'proxy.golang.org', 'sum.golang.org'],
  ...['crates.io', 'index.crates.io', 'static.crates.io', 'rubygems.org', 'index.rubygems.org'],
  ...['repo.maven.apache.org', 'repo1.maven.org', 'plugins.gradle.org', 'services.gradle.org'],
  ...['api.nuget.org', 'repo.packagist.org', 'packagist.org', 'repo.hex.pm', 'builds.hex.pm', 'pub.dev'],
];

const caches = ['.npm', '.cache'];

export async function packageAccess({ home, sandboxData }: Places): Promise<Access> {
  const mounts = await Promise.all(
    caches.map(async (name): Promise<Mount> => {
      const source = path.join(sandboxData, 'caches', name);
      await mkdir(source, { recursive: true });
      return { kind: 'write', path: path.join(home, name), source };
    }),
  );
  return { mounts, hosts: registries };
}
