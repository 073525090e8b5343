// Finding a coordinator on the local network by its fingerprint, over mDNS. Anyone there can answer, so an answer is
// only an address to try: the certificate decides.
import { isIPv4 } from 'node:net';
import { networkInterfaces } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { MulticastDNS, ResponseOutgoingPacket, ResponsePacket } from 'multicast-dns';
import { limits, timing } from '../model/limits.ts';
import { type Address, isEveryInterface } from '../wire/invite.ts';

const SERVICE = '_pairgrid._tcp.local';
const TTL_SECONDS = 30;

/** A DNS label has room for only half of a fingerprint. */
const labelOf = (fingerprint: string): string => `pairgrid-${fingerprint.slice(0, 32)}`;
const instanceOf = (fingerprint: string): string => `${labelOf(fingerprint)}.${SERVICE}`;

export const discoveryIsOn = (): boolean => !/^(off|0|false|no)$/i.test(process.env.PAIRGRID_DISCOVERY ?? '');

export function lanAddresses(): string[] {
  try {
    const all = Object.values(networkInterfaces()).flatMap((list) => list ?? []);
    return all.filter(({ internal, family }) => !internal && family === 'IPv4').map(({ address }) => address);
  } catch {
    // Some sandboxes do not tell.
    return [];
  }
}

/** One for each interface, since a single socket would speak only along the default route. */
async function socketOn(address: string): Promise<MulticastDNS> {
  const { default: multicastDns } = await import('multicast-dns');
  return multicastDns({ interface: address, bind: '0.0.0.0' }).on('error', () => {});
}

function recordsOf(fingerprint: string, { host, port }: Address): ResponseOutgoingPacket {
  const [name, target, ttl] = [instanceOf(fingerprint), `${labelOf(fingerprint)}.local`, TTL_SECONDS];
  return {
    answers: [
      { type: 'PTR', name: SERVICE, ttl, data: name },
      { type: 'SRV', name, ttl, data: { target, port } },
      { type: 'TXT', name, ttl, data: [`fingerprint=${fingerprint}`] },
      { type: 'A', name: target, ttl, data: host },
    ],
  };
}

/** Answers for the coordinator on each address that it listens on, as those come and go. Returns a stop. */
export function announce(fingerprint: string, listening: Address): () => void {
  const sockets = new Map<string, Promise<MulticastDNS>>();
  const isEverywhere = isEveryInterface(listening.host);

  async function answerOn(host: string): Promise<MulticastDNS> {
    const socket = await socketOn(host);
    let saidAtMs = -Infinity;
    const say = (): void => {
      // A whole pool asks at once, and one answer reaches them all.
      if (performance.now() - saidAtMs < timing.discovery.askMs) return;
      saidAtMs = performance.now();
      socket.respond(recordsOf(fingerprint, { host, port: listening.port }));
    };
    say();
    return socket.on('query', ({ questions }) => {
      if (questions.some(({ name }) => name === SERVICE || name === instanceOf(fingerprint))) say();
    });
  }

  function keepTo(hosts: readonly string[]): void {
    for (const [host, socket] of sockets) {
      if (hosts.includes(host)) continue;
      void socket.then((open) => open.destroy());
      sockets.delete(host);
    }
    for (const host of hosts) if (!sockets.has(host)) sockets.set(host, answerOn(host));
  }

  const follow = (): void => keepTo(lanAddresses().filter((host) => isEverywhere || host === listening.host));
  const timer = setInterval(follow, timing.discovery.interfacesMs).unref();
  follow();
  return () => {
    clearInterval(timer);
    keepTo([]);
  };
}

export function addressesIn(
  { answers, additionals }: Pick<ResponsePacket, 'answers' | 'additionals'>,
  fingerprint: string,
): Address[] {
  const records = [...answers, ...additionals];
  return records.flatMap((service) => {
    if (service.type !== 'SRV' || service.name !== instanceOf(fingerprint) || service.data.port === 0)
      return [];
    const { target, port } = service.data;
    return records.flatMap((record) =>
      record.type === 'A' && record.name === target && isIPv4(record.data)
        ? [{ host: record.data, port }]
        : [],
    );
  });
}

/** Every address that is claimed for the fingerprint within a moment, the true one perhaps among them. */
export async function locate(fingerprint: string): Promise<Address[]> {
  const found = new Map<string, Address>();
  const sockets = await Promise.all(lanAddresses().map(socketOn));
  for (const socket of sockets) {
    socket.on('response', (response) => {
      for (const address of addressesIn(response, fingerprint))
        if (found.size < limits.claimedAddresses) found.set(`${address.host} ${address.port}`, address);
    });
  }
  for (let asked = 0; asked < timing.discovery.asks && sockets.length > 0; asked++) {
    for (const socket of sockets) socket.query(instanceOf(fingerprint), 'SRV');
    await sleep(1.2 * timing.discovery.askMs);
  }
  for (const socket of sockets) socket.destroy();
  return [...found.values()];
}
