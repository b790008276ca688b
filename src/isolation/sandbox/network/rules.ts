// Decides which hosts and addresses a sandboxed process may connect to.
import { BlockList, isIP } from 'node:net';
import { networkInterfaces } from 'node:os';

export interface NetworkRules {
  /** Every allowed host, as `name`, `*.name` or either with `:port`. `localhost:port` is a port of this machine. */
  hosts: readonly string[];
  /** Those of `hosts` that the user put in the settings. */
  openedHosts: readonly string[];
  /** Those of `hosts` that only the repository's files name. */
  remoteHosts?: readonly string[];
  /** Any other host is allowed too, if its address is public. */
  web: boolean;
}

export interface Endpoint {
  host: string;
  port: number;
}

/** The default ports of PostgreSQL, MySQL, SQL Server, Redis, MongoDB, RabbitMQ, Elasticsearch and memcached. */
export const servicePorts = [5432, 3306, 1433, 6379, 27_017, 5672, 9200, 11_211];

/** Lowers the case, removes a final dot and the brackets of IPv6, and gives this machine one name. */
export function normalHost(name: string): string {
  const host = name.toLowerCase().replace(/^\[|\]$|\.$/g, '');
  return /^(127\.0\.0\.1|0\.0\.0\.0|::1?|.+\.localhost)$/.test(host) ? 'localhost' : host;
}

export function parseHost(entry: string): { host: string; port?: number } {
  const [, name = entry, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  return { host: normalHost(name), port: port === undefined ? undefined : Number(port) };
}

/** Without `port`, any port of the host will do. */
export function findEntry(entries: readonly string[], host: string, port?: number): string | undefined {
  return entries.find((entry) => {
    const allowed = parseHost(entry);
    const isSameHost = allowed.host.startsWith('*.')
      ? host.endsWith(allowed.host.slice(1))
      : host === allowed.host;
    return isSameHost && (port === undefined || (allowed.port ?? port) === port);
  });
}

function blockListOf(subnets: string): BlockList {
  const list = new BlockList();
  for (const subnet of subnets.split(' ')) {
    const [address = '', bits] = subnet.split('/');
    list.addSubnet(address, Number(bits), familyOf(address));
  }
  return list;
}

const familyOf = (address: string) => (isIP(address) === 6 ? 'ipv6' : 'ipv4');

/** Link-local addresses count as this machine, because a cloud's credential service is at one. */
const localAddresses = blockListOf('0.0.0.0/8 127.0.0.0/8 169.254.0.0/16 ::/127 fe80::/10');
const privateAddresses = blockListOf(
  '10.0.0.0/8 100.64.0.0/10 172.16.0.0/12 192.168.0.0/16 224.0.0.0/3 fc00::/7 ff00::/8',
);

function isThisMachine(address: string): boolean {
  const ownAddresses = new BlockList();
  for (const own of Object.values(networkInterfaces()).flat())
    if (own) ownAddresses.addAddress(own.address, familyOf(own.address));
  return [localAddresses, ownAddresses].some((list) => list.check(address, familyOf(address)));
}

/**
 * Whoever owns a name chooses its address. So a name leads to this machine only if the port is open, or if that
 * very name was allowed by the user or together with its port. The web never leads into a private network.
 */
export function allowsAddress(rules: NetworkRules, { host, port }: Endpoint, address: string): boolean {
  const isListed = findEntry(rules.hosts, host, port) !== undefined;
  if (!isThisMachine(address))
    return isListed || (rules.web && !privateAddresses.check(address, familyOf(address)));
  if (normalHost(address) === 'localhost' && findEntry(rules.hosts, 'localhost', port)) return true;
  const exact = [...rules.openedHosts, ...rules.hosts.filter((entry) => parseHost(entry).port !== undefined)];
  return (
    findEntry(
      exact.filter((entry) => !entry.startsWith('*') && !rules.remoteHosts?.includes(entry)),
      host,
      port,
    ) !== undefined
  );
}
