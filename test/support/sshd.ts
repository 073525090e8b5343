// Hosts for `deploy ssh`: real sshds on loopback, each with its own host name, and one home that they all share.
// The account is not root's, and exists only in their namespaces.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, chmodSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect } from 'vitest';
import { shellLine } from '#shared/util/text';
import { canServe, contained, startDaemon } from './daemons.ts';

export const hasSshd = canServe('/usr/sbin/sshd', '/usr/bin/ssh', '/usr/bin/fish', '/usr/bin/tcsh');

export const UID = 54321;

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

export class Hosts {
  constructor(workspace) {
    this.folder = join(workspace.root, 'ssh');
    this.home = join(workspace.root, "user's home");
    this.config = this.file('config');
    // Shards note their starts there.
    chmodSync(workspace.root, 0o777);
    for (const folder of [this.folder, this.home]) mkdirSync(folder);
    execFileSync('chown', [String(UID), this.home]);
    for (const key of ['host', 'user', 'stranger'])
      execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', this.file(key)]);
    writeFileSync(this.file('known'), `lab ${readFileSync(this.file('host.pub'))}`);
    writeFileSync(this.file('absent'), '');
  }

  file = (name) => join(this.folder, name);

  /** Adds a name to the ssh config. The first value of a setting holds. */
  alias(name, ...settings) {
    const usual = [
      'HostName 127.0.0.1',
      'User user',
      'HostKeyAlias lab',
      'IdentityAgent none',
      'GlobalKnownHostsFile none',
      `UserKnownHostsFile ${this.file('known')}`,
      ...(settings.some((setting) => setting.startsWith('IdentityFile'))
        ? []
        : [`IdentityFile ${this.file('user')}`]),
      // As some people's config has.
      'RequestTTY force',
      'RemoteCommand false',
    ];
    appendFileSync(this.config, `${[`Host ${name}`, ...settings, ...usual].join('\n')}\n`);
  }

  async addUnreachable(name) {
    this.alias(name, `Port ${await freePort()}`);
  }

  /** The script that makes a machine of its namespaces. `node` is the one place in the home where it has Node. */
  #setUp(name, { shell = '/bin/sh', node }) {
    writeFileSync(
      this.file(`${name}.passwd`),
      `root:x:0:0::/:/bin/sh\nsshd:x:101:65534::/run/sshd:/bin/false\nuser:*:${UID}:${UID}::${this.home}:${shell}\n`,
    );
    const settings = [
      `HostKey ${this.file('host')}`,
      `AuthorizedKeysFile ${this.file('user.pub')}`,
      'ListenAddress 127.0.0.1',
      'StrictModes no',
      'PidFile none',
      'SetEnv CUDA_VISIBLE_DEVICES= PAIRGRID_DISCOVERY=off',
    ];
    writeFileSync(this.file(`${name}.config`), `${settings.join('\n')}\n`);
    const place = node && join(this.home, node);
    const asAda = ['setpriv', `--reuid=${UID}`];
    const commands = [
      ['hostname', name],
      ['mount', '-t', 'tmpfs', 'none', '/run'],
      ['mkdir', '-m', '755', '/run/sshd'],
      ['mount', '--bind', this.file(`${name}.passwd`), '/etc/passwd'],
      ...(place
        ? [
            [...asAda, 'mkdir', '-p', join(place, '..')],
            [...asAda, 'sh', '-c', 'test -e "$0" || touch "$0"', place],
            ['mount', '--bind', process.execPath, place],
          ]
        : []),
    ];
    const others = shellLine([
      process.execPath,
      '/usr/bin/node',
      '/usr/bin/nodejs',
      '/usr/local/bin/node',
      '/opt/conda/bin/node',
    ]);
    return [
      ...commands.map(shellLine),
      `for other in ${others}; do if [ -e "$other" ]; then mount --bind ${this.file('absent')} "$other"; fi; done`,
      `exec /usr/sbin/sshd -e -f ${this.file(`${name}.config`)}`,
    ].join('\n');
  }

  /** Resolves with its port. */
  async add(name, options = {}) {
    const port = await freePort();
    const sshd = startDaemon(contained(`${this.#setUp(name, options)} -D -p ${port}`));
    await expect.poll(() => sshd.output).toContain('Server listening');
    this.alias(name, `Port ${port}`);
    return port;
  }

  /** A host with a loopback of its own, which ssh reaches through a pipe. */
  addIsolated(name, options) {
    const words = contained(`ip link set lo up\n${this.#setUp(name, options)} -i`, '--net');
    writeFileSync(
      this.file(`${name}.sh`),
      `PATH=/usr/sbin:/usr/bin:/sbin:/bin\nexec ${shellLine(words)} 2>/dev/null\n`,
    );
    this.alias(name, `ProxyCommand sh ${this.file(`${name}.sh`)}`);
  }
}
