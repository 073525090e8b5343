// Machines as network namespaces, on a switch in one more. Nothing joins them to this machine's own network.
import { execFileSync } from 'node:child_process';
import { onTestFinished } from 'vitest';
import { randomId } from '#shared/model/ids';

const ip = (namespace, words) =>
  execFileSync('ip', ['-n', namespace, ...words.split(' ')], { encoding: 'utf8' });

function namespace() {
  const name = `pairgrid-${randomId(8)}`;
  execFileSync('ip', ['netns', 'add', name]);
  onTestFinished(() => execFileSync('ip', ['netns', 'delete', name]));
  ip(name, 'link set lo up');
  return name;
}

export class Network {
  #switch = namespace();
  #ports = 0;

  constructor() {
    ip(this.#switch, 'link add switch up type bridge mcast_snooping 0');
  }

  /** At 10.77.0.`number`. `inside` are the words that run a command there. */
  host(number) {
    const [name, port] = [namespace(), `port${this.#ports++}`];
    ip(this.#switch, `link add ${port} up master switch type veth peer name wire netns ${name}`);
    const host = {
      inside: ['ip', 'netns', 'exec', name],
      moveTo(next) {
        ip(name, 'address flush dev wire');
        if (next) ip(name, `address add 10.77.0.${next}/24 dev wire`);
      },
      // Off the switch, packets vanish and neither end is told.
      unplug: () => ip(this.#switch, `link set ${port} nomaster`),
      plugIn: () => ip(this.#switch, `link set ${port} master switch`),
      /** It then reaches only the hosts that are not isolated. */
      isolate: () => ip(this.#switch, `link set ${port} type bridge_slave isolated on`),
      sentBytes: () => JSON.parse(ip(name, '-json -stats link show wire'))[0].stats64.tx.bytes,
      interfacesUp: () => JSON.parse(ip(name, '-json link show up')).flatMap(({ ifname }) => ifname ?? []),
    };
    host.moveTo(number);
    ip(name, 'link set wire up');
    return host;
  }
}
