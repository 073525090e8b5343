// One authenticated request to a coordinator's HTTP API.
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { API_PATH } from '../api.ts';
import { InputError, OperationError } from '../errors.ts';
import type { Invite } from '../invite.ts';
import { timing } from '../limits.ts';
import { dial, UnreachableError } from './dial.ts';

/** The error that a refusal stands for, in the coordinator's own words where it gave any. */
export async function refusalOf(invite: Invite, response: IncomingMessage): Promise<Error> {
  const status = response.statusCode ?? 0;
  try {
    const { error } = JSON.parse(await text(response));
    if (typeof error !== 'string') throw new TypeError('no error in the answer');
    return [400, 404, 413].includes(status) ? new InputError(error) : new OperationError(error);
  } catch {
    return new UnreachableError(invite, `something else answered, with HTTP ${status}`);
  }
}

/** Resolves with a successful response, whose body is still to be read. */
export async function request(
  invite: Invite,
  method: string,
  path: string,
  body?: string,
): Promise<IncomingMessage> {
  const socket = await dial(invite);
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const { host, port, token } = invite;
    const headers = { authorization: `Bearer ${token}` };
    const outgoing = httpRequest(
      { host, port, method, path: API_PATH + path, headers, createConnection: () => socket },
      resolve,
    );
    outgoing.setTimeout(timing.requestSilenceMs, () => outgoing.destroy(new Error('timed out')));
    outgoing.on('error', (error) => reject(new UnreachableError(invite, error)));
    outgoing.end(body);
  });
  if (response.statusCode !== 200) throw await refusalOf(invite, response);
  return response;
}

export async function requestJson<Answer>(
  invite: Invite,
  method: string,
  path: string,
  body?: unknown,
): Promise<Answer> {
  const response = await request(invite, method, path, body === undefined ? undefined : JSON.stringify(body));
  try {
    return JSON.parse(await text(response));
  } catch (error) {
    throw new UnreachableError(invite, error);
  }
}
