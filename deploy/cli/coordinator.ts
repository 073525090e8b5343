import { startCoordinator } from '#coordinator/coordinator';
import { formatAddress, parseAddress } from '#shared/invite';
import { createLog } from '#shared/node/log';
import { coordinatorFolder } from '../client/folders.ts';
import { onEndSignal } from './signals.ts';

export async function coordinator(options: { listen: string; advertise?: string }): Promise<void> {
  const log = createLog();
  const folder = coordinatorFolder();
  const { contact, stopped, stop } = await startCoordinator({
    folder,
    log,
    listen: parseAddress(options.listen, '--listen'),
    advertise:
      options.advertise === undefined ? undefined : parseAddress(options.advertise, '--advertise', 0),
  });
  onEndSignal(stop);
  log.info(
    { address: formatAddress(contact), folder },
    'listening; "pairgrid invite" prints a URL for an agent',
  );
  await stopped;
  log.info('stopped; studies carry on at the next start');
}
