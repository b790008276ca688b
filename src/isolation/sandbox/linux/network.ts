// On Linux a sandbox has its own network, which holds only a loopback interface. Before the command starts, a short
// script opens listening sockets there and hands them to tflo, so that no helper process or socket file is needed.
//
// tflo answers the sandbox's DNS queries with an address on which it listens. Programs therefore reach allowed hosts
// without knowing of a proxy, and tests that mock HTTP are not disturbed by proxy variables.
import { Socket as UdpSocket } from 'node:dgram';
import { readFileSync } from 'node:fs';
import { isIP, Server, type Socket } from 'node:net';
import { hostname } from 'node:os';
import type { Mount } from '../../../model/sandbox.ts';
import { statOf } from '../mounts.ts';
import { proxyVariablesFor, type Gateway } from '../network/gateway.ts';
import { answerDnsQuery } from '../network/packets.ts';
import {
  findEntry,
  normalHost,
  parseHost,
  servicePorts,
  type Endpoint,
  type NetworkRules,
} from '../network/rules.ts';

const gatewayAddress = '127.0.53.1';

/** This is below the range from which the kernel picks ports, and no common server uses it. */
const proxyPort = 31_283;
/** Matches one of the addresses that tflo gives out, as in `127.0.54.0:6543` or `(127.0.54.0), port 6543`. */
const addressWithPort = /\b(127\.0\.5\d\.\d+)\W{1,3}(?:port )?(\d{2,5})\b/g;
const firstUnprivilegedPort = 1024;

/** Runs in the sandbox. Its argument lists the sockets as JSON. A machine without IPv6 cannot listen on `::1`. */
export const listenScript = `
const send = (...message) => new Promise((sent) => process.send(...message, sent));
(async () => {
  for (const [index, [address, port, isUdp]] of JSON.parse(process.argv[1]).entries()) {
    const socket = isUdp ? require('dgram').createSocket('udp4').bind(port, address) : require('net').createServer().listen(port, address);
    const error = await new Promise((done) => socket.once('listening', done).once('error', done));
    if (!error) await send(index, socket);
    else if (address !== '::1') console.error(error.message), process.exit(1);
  }
  await send('ready');
  process.exit(0);
})();`;

interface Listener {
  address: string;
  port: number;
  /** This is absent for the DNS server. */
  accept?: (client: Socket) => void;
}

export interface SandboxNetwork {
  /** The argument for `listenScript`. */
  sockets: string;
  mounts: Mount[];
  env: Record<string, string>;
  /** Starts serving a socket that `listenScript` has sent. */
  serve(index: number, socket: unknown): void;
  /** Returns the opened hosts whose address the output names, with a port on which tflo does not listen for them. */
  findClosedPorts(output: string): Endpoint[];
  close(): void;
}

/** Without `hasLowPorts`, nothing can listen on the ports of DNS and HTTPS, and programs must use the proxy. */
export function planNetwork(rules: NetworkRules, gateway: Gateway, hasLowPorts: boolean): SandboxNetwork {
  const { addresses, listeners: forwarders } = planForwarding(rules, gateway);
  const all: Listener[] = [
    { address: gatewayAddress, port: 53 },
    { address: gatewayAddress, port: 80, accept: (client) => gateway.acceptHttp(client) },
    { address: gatewayAddress, port: 443, accept: (client) => gateway.acceptTls(client) },
    { address: gatewayAddress, port: proxyPort, accept: (client) => gateway.acceptHttp(client) },
    ...forwarders,
  ];
  const listeners = all.filter(({ port }) => hasLowPorts || port >= firstUnprivilegedPort);
  // Only a proxy can reach an IP address, or a port that is not known in advance.
  const needsProxy =
    !hasLowPorts ||
    rules.web ||
    rules.openedHosts.some((entry) => parseHost(entry).port === undefined) ||
    rules.hosts.some((entry) => isIP(parseHost(entry).host) !== 0 && !entry.startsWith('127.'));
  const lastLookedUp = new Map<string, string>();
  function addressOf(name: string): string | undefined {
    const host = normalHost(name);
    if (host === 'localhost') return '127.0.0.1';
    if (!gateway.allowsName(host)) return undefined;
    const address = addresses.get(host) ?? gatewayAddress;
    if (findEntry(rules.openedHosts, host)) lastLookedUp.set(address, host);
    return address;
  }
  const serving: (Server | UdpSocket)[] = [];
  return {
    sockets: JSON.stringify(listeners.map(({ address, port, accept }) => [address, port, !accept])),
    mounts: [
      { kind: 'file', path: '/etc/resolv.conf', content: `nameserver ${gatewayAddress}\n` },
      { kind: 'file', path: '/etc/hosts', content: loopbackNames(rules) },
    ],
    env: needsProxy ? proxyVariablesFor(`http://${gatewayAddress}:${proxyPort}`) : {},
    serve(index, socket) {
      if (socket instanceof Server) {
        // A client may finish sending and still wait for the reply.
        Object.assign(socket, { allowHalfOpen: true, noDelay: true });
        socket.on('connection', (client) => listeners[index]?.accept?.(client));
      } else if (socket instanceof UdpSocket) {
        socket.on('message', (query, { address, port }) => {
          const answer = answerDnsQuery(query, addressOf);
          if (answer && port > 0) socket.send(answer, port, address);
        });
      } else return;
      serving.push(socket.on('error', () => undefined));
    },
    findClosedPorts: (output) =>
      [...output.matchAll(addressWithPort)].flatMap(([, address = '', digits]) => {
        const [host, port] = [lastLookedUp.get(address), Number(digits)];
        const isServed = listeners.some((each) => each.address === address && each.port === port);
        return host === undefined || isServed ? [] : { host, port };
      }),
    close: () => serving.forEach((socket) => socket.close()),
  };
}

/**
 * A host that may be reached on a port other than 80 and 443 gets an address of its own, so that any protocol can reach
 * it. If the user has opened it without a port, the ports of the usual databases are forwarded.
 */
function planForwarding({ hosts, openedHosts }: NetworkRules, gateway: Gateway) {
  const addresses = new Map<string, string>();
  const listeners = new Map<string, Listener>();
  const listen = (address: string, port: number, accept: Listener['accept']) =>
    listeners.set(`${address} ${port}`, { address, port, accept });
  const forward = (address: string, host: string, port: number) =>
    listen(address, port, (client) => gateway.acceptFor(client, { host, port }));
  const usualEndpoints = openedHosts
    .map(parseHost)
    .filter(({ host, port }) => port === undefined && host !== 'localhost' && isIP(host) === 0)
    .flatMap(({ host }) => servicePorts.map((port) => ({ host, port })));
  for (const { host, port } of [...hosts.map(parseHost), ...usualEndpoints]) {
    if (port === undefined) continue;
    if (host === 'localhost') for (const address of ['127.0.0.1', '::1']) forward(address, host, port);
    else if (isIP(host) === 4 && host.startsWith('127.')) forward(host, host, port);
    else if (isIP(host) === 0 && !host.startsWith('*') && port !== 80 && port !== 443) {
      const address = addresses.get(host) ?? `127.0.${54 + (addresses.size >> 8)}.${addresses.size & 255}`;
      addresses.set(host, address);
      forward(address, host, port);
      listen(address, 80, (client) => gateway.acceptHttp(client));
      listen(address, 443, (client) => gateway.acceptTls(client));
    }
  }
  return { addresses, listeners: [...listeners.values()] };
}

/** Keeps the machine's own names for its loopback. An allowed host is left out, so that it is looked up by DNS. */
function loopbackNames({ hosts }: NetworkRules): string {
  const text = statOf('/etc/hosts') ? readFileSync('/etc/hosts', 'utf8') : '';
  const names = [...text.matchAll(/^\s*127\.0\.[01]\.1\s([^#\n]+)/gm)].flatMap(([, list = '']) =>
    list.trim().split(/\s+/),
  );
  const kept = [hostname(), ...names].filter((name) => name !== 'localhost' && !findEntry(hosts, name));
  return `127.0.0.1 localhost\n::1 localhost ip6-localhost\n${[...new Set(kept)].map((name) => `127.0.0.1 ${name}\n`).join('')}`;
}
