import { PoolClient } from '#shared/node/pool-client';
import { codeOf, messageOf } from '#shared/util/errors';
import { jsonText } from '#shared/util/text';
import { formatAddress, type Invite } from '#shared/wire/invite';
import { openerFor, openInBrowser } from '../pool/browser.ts';
import { findPool } from '../pool/find-pool.ts';
import { RELAY_HOST, type Relay, startRelay } from '../pool/relay.ts';
import { note } from './output.ts';
import { onEndSignal } from './signals.ts';

interface ConsoleOptions {
  url?: string;
  json?: boolean;
  port?: number;
  open: boolean;
}

function linkTo(invite: Invite, relay: Relay | undefined, study: string | undefined, code: string): string {
  const origin = relay
    ? `http://${RELAY_HOST}:${relay.port}`
    : `${invite.tls ? 'https' : 'http'}://${formatAddress(invite)}`;
  const page = study === undefined ? '' : `studies/${encodeURIComponent(study)}`;
  return new URL(`${origin}${invite.path ?? ''}/#/${page}?${new URLSearchParams({ code })}`).href;
}

const noteTrouble = (problem: string | undefined): void =>
  note(problem ? `${problem} The relay keeps running.` : 'The coordinator is back.');

export async function openConsole(id: string | undefined, options: ConsoleOptions): Promise<void> {
  const invite = findPool(options.url);
  // Takes an invite given as an argument out of `ps`.
  process.title = 'pairgrid console';
  const client = new PoolClient(invite);
  if (id !== undefined) await client.study(id);
  const { code, expires_at } = await client.consoleCode();
  const relay = invite.fingerprint
    ? await startRelay(invite, { port: options.port, onTrouble: noteTrouble })
    : undefined;
  if (relay) {
    const stopListening = onEndSignal(() => {
      stopListening();
      relay.close();
    });
  }

  const url = linkTo(invite, relay, id, code);
  process.stdout.write(options.json ? jsonText({ url, expires_at, relay: relay !== undefined }) : `${url}\n`);
  note(`The link works once, until ${new Date(expires_at).toLocaleString('sv-SE').slice(0, -3)}.`);
  if (relay) note(`Relaying to ${formatAddress(invite)}. Ctrl-C ends that, and the console with it.`);
  else if (options.port !== undefined) note('This pool needs no relay, so --port is not used.');

  const opener =
    options.open && !options.json && process.stdout.isTTY && openerFor(process.platform, process.env);
  if (!opener) return;
  try {
    // With a code of its own, so that the printed link still works if this browser is the wrong one.
    await openInBrowser(opener, linkTo(invite, relay, id, (await client.consoleCode()).code));
  } catch (error) {
    note(
      `Cannot open a browser with ${opener} (${codeOf(error) ?? messageOf(error)}). Open the link yourself.`,
    );
  }
}
