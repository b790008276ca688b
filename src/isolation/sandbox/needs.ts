// A program that lacks a variable rarely says so, and names only the first thing that it lacks. So that one question is
// enough, this works out which withheld variables a failed run probably needs, and the addresses that go with them.
import { denialKey, type Denial } from '../../model/denials.ts';
import type { Environment } from '../../model/ports/processes.ts';
import { normalHost, servicePorts } from './network/rules.ts';

type Access = Omit<Denial, 'isCredential'>;

const defaultPorts: Record<string, string> = {
  ...{ 'postgres:': '5432', 'postgresql:': '5432', 'mysql:': '3306', 'redis:': '6379' },
  ...{ 'mongodb:': '27017', 'amqp:': '5672', 'http:': '80', 'https:': '443' },
};

/** Database clients read these by themselves, so a project's files need not name them. */
const readByClients: Record<string, string> = { PGPASSWORD: 'ports 5432', MYSQL_PWD: 'ports 3306' };

function addressOf(text = ''): Access[] {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const host = normalHost(url?.hostname ?? '');
  if (!url || !/^[a-z\d][\w.-]*$/.test(host)) return [];
  const port = url.port || defaultPorts[url.protocol.replace(/\+\w+/, '')];
  const isUsualPort = port === undefined || [80, 443, ...servicePorts].includes(Number(port));
  if (host !== 'localhost') return [{ setting: 'hosts', target: isUsualPort ? host : `${host}:${port}` }];
  return port === undefined ? [] : [{ setting: 'ports', target: port }];
}

export interface Evidence {
  denials: readonly Denial[];
  withheld: readonly string[];
  /** Those of `withheld` that the program's own files or its command name. */
  mentioned: readonly string[];
  /** The command line and the script of a custom agent. */
  agentText: string;
}

export function inferNeeds(
  { denials, withheld, mentioned, agentText }: Evidence,
  env: Environment,
): Access[] {
  const denied = denials.map(denialKey);
  const hosts = denials.flatMap(({ setting, target }) => (setting === 'hosts' ? target : []));
  // ACME_API_KEY goes with api.acme.com, and with ACME_BASE_URL.
  const prefixOf = (name: string) => name.replace(/_.*/, '').toLowerCase();
  const isNamedAfter = (name: string, host: string) => host.split('.').at(-2) === prefixOf(name);
  const needed = withheld.filter(
    (name) =>
      mentioned.includes(name) ||
      [`env ${name}`, readByClients[name], ...addressOf(env[name]).map(denialKey)].some(
        (key) => key && denied.includes(key),
      ) ||
      (agentText !== '' && hosts.some((host) => isNamedAfter(name, host))),
  );
  const addressesFor = (name: string) => [
    ...addressOf(env[name]),
    ...Object.keys(env)
      .filter((other) => prefixOf(other) === prefixOf(name) && /_(BASE|URL|ENDPOINT)$/.test(other))
      .filter((other) => !withheld.includes(other))
      .flatMap((other) => addressOf(env[other])),
    ...(agentText.match(/https?:\/\/[\w.:-]+/g) ?? [])
      .flatMap(addressOf)
      .filter(({ setting, target }) => setting === 'ports' || isNamedAfter(name, target)),
  ];
  return [
    ...needed.map((target): Access => ({ setting: 'env', target })),
    ...needed.flatMap(addressesFor).map((address) => ({ ...address, isInferred: true })),
  ];
}
