// Follows one of a coordinator's views over its live socket, and dials again whenever that drops.
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocket } from 'ws';
import { timing } from '#shared/model/limits';
import { dial, retryDelayMs, UnreachableError, unreachable } from '#shared/node/dial';
import { refusalOf } from '#shared/node/request';
import { InputError, OperationError } from '#shared/util/errors';
import { API_PATH } from '#shared/wire/api';
import { formatAddress, type Invite } from '#shared/wire/invite';
import { LIVE_PATH, type LiveMessage } from '#shared/wire/views';

export interface Viewer<View> {
  onView(view: View): void;
  /** Called for each failed try. */
  onOutage(error: Error): void;
  signal: AbortSignal;
}

function errorOf(status: number, message: string): Error {
  if (status >= 500 || status === 429) return new UnreachableError(message);
  return status === 400 || status === 404 ? new InputError(message) : new OperationError(message);
}

async function listen<View>(
  invite: Invite,
  path: string,
  { onView, signal }: Omit<Viewer<View>, 'onOutage'>,
): Promise<void> {
  const socket = await dial(invite, signal);
  // Always ws:, since `dial` has already done any TLS.
  const webSocket = new WebSocket(
    `ws://${formatAddress(invite)}${invite.path ?? ''}${API_PATH}${LIVE_PATH}?view=${encodeURIComponent(path)}`,
    { createConnection: () => socket, headers: { authorization: `Bearer ${invite.token}` } },
  );
  let silence: NodeJS.Timeout | undefined;
  let leave = (): void => {};
  return new Promise<void>((resolve, reject) => {
    const lose = (cause: unknown): void => reject(unreachable(invite, 'waiting for its answer', cause));
    leave = resolve;
    if (signal.aborted) leave();
    signal.addEventListener('abort', leave);
    silence = setTimeout(() => lose('it went silent'), timing.connectTimeoutMs);
    webSocket.on('error', lose).on('close', () => lose('the connection closed'));
    webSocket.on('unexpected-response', async (_request, response) =>
      reject(await refusalOf(invite, response)),
    );
    webSocket.on('message', (data) => {
      silence?.refresh();
      try {
        const message: LiveMessage<View> = JSON.parse(String(data));
        if (message.type === 'view' && !signal.aborted) onView(message.view);
        if (message.type === 'error') reject(errorOf(message.status, message.error));
        if (message.type === 'ended') resolve();
      } catch (error) {
        if (error instanceof SyntaxError) lose('something else answered');
        else reject(error);
      }
    });
  }).finally(() => {
    clearTimeout(silence);
    signal.removeEventListener('abort', leave);
    webSocket.terminate();
    socket.destroy();
  });
}

/** Resolves when `signal` aborts, or the run that served the view is over. Rejects where trying again cannot help. */
export async function followView<View>(invite: Invite, path: string, viewer: Viewer<View>): Promise<void> {
  const { signal } = viewer;
  let failures = 0;
  const onView = (view: View): void => {
    failures = 0;
    viewer.onView(view);
  };
  while (!signal.aborted) {
    try {
      return await listen(invite, path, { onView, signal });
    } catch (error) {
      if (signal.aborted) return;
      if (!(error instanceof UnreachableError)) throw error;
      viewer.onOutage(error);
    }
    await sleep(retryDelayMs(failures++), undefined, { signal }).catch(() => {});
  }
}
