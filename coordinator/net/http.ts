// Reading requests and writing answers.

import type { IncomingMessage, ServerResponse } from 'node:http';
import { type Duplex, pipeline, type Readable } from 'node:stream';
import * as z from 'zod';
import { limits } from '#shared/model/limits';
import { http } from '#shared/node/http-module';
import { InputError, messageOf } from '#shared/util/errors';
import { formatBytes } from '#shared/util/text';

export class HttpError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function statusOf(error: unknown): number {
  if (error instanceof HttpError) return error.status;
  return error instanceof InputError ? 400 : 500;
}

export async function readJson<Body>(
  request: IncomingMessage,
  schema: z.ZodType<Body>,
  mostBytes: number = limits.requestBytes,
): Promise<Body> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > mostBytes) {
      throw new HttpError(413, `The request is larger than ${formatBytes(mostBytes)}. Use a smaller grid.`);
    }
    chunks.push(chunk);
  }
  try {
    return schema.parse(JSON.parse(Buffer.concat(chunks).toString()));
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new HttpError(
      400,
      `The coordinator cannot read this request. Check that both sides run one version of pairgrid.\n${cause}`,
    );
  }
}

export class Text {
  readonly type: string;
  readonly text: string | Readable;

  constructor(type: string, text: string | Readable) {
    this.type = type;
    this.text = text;
  }
}

export class Download {
  readonly name: string;
  readonly body: Readable;

  constructor(name: string, body: Readable) {
    this.name = name;
    this.body = body;
  }
}

/** Whatever users' bytes an answer holds, a browser neither runs nor keeps them. */
const INERT = {
  'x-content-type-options': 'nosniff',
  'content-security-policy': "default-src 'none'; sandbox",
  'cache-control': 'no-store',
};

export function sendText(response: ServerResponse, status: number, { type, text }: Text): void {
  response.writeHead(status, { ...INERT, 'content-type': type });
  if (typeof text === 'string') response.end(text);
  else pipeline(text, response, () => {});
}

export function sendJson(response: ServerResponse, status: number, body: unknown): void {
  sendText(response, status, new Text('application/json', JSON.stringify(body)));
}

/** If the stream fails, the connection is cut, so the reader cannot take a part for the whole. */
export function sendDownload(response: ServerResponse, { name, body }: Download): void {
  response.writeHead(200, {
    ...INERT,
    'content-type': 'application/octet-stream',
    'content-disposition': `attachment; filename="${name.replace(/[^\w.=+-]/g, '_')}"`,
  });
  pipeline(body, response, () => {});
}

export function refuseUpgrade(socket: Duplex, error: unknown): void {
  const status = statusOf(error);
  const body = JSON.stringify({ error: messageOf(error) });
  const head = `HTTP/1.1 ${status} ${http.STATUS_CODES[status]}\r\nConnection: close\r\nContent-Length: ${Buffer.byteLength(body)}`;
  socket.end(`${head}\r\n\r\n${body}`, () => socket.destroy());
}
