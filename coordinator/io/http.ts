// Reading requests and writing answers.

import type { IncomingMessage, ServerResponse } from 'node:http';
import { pipeline, type Readable } from 'node:stream';
import { z } from 'zod';
import { InputError, messageOf } from '#shared/errors';
import { limits, MiB } from '#shared/limits';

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

export async function readJson<Body>(request: IncomingMessage, schema: z.ZodType<Body>): Promise<Body> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > limits.requestBytes) {
      throw new HttpError(
        413,
        `The request is larger than ${limits.requestBytes / MiB} MiB. Use a smaller grid.`,
      );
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

export function sendJson(response: ServerResponse, status: number, body: unknown): void {
  response.writeHead(status, { 'content-type': 'application/json', 'x-content-type-options': 'nosniff' });
  response.end(JSON.stringify(body));
}

/** If the stream fails, the connection is cut, so the reader cannot take a part for the whole. */
export function sendBytes(response: ServerResponse, body: Readable): void {
  response.writeHead(200, {
    'content-type': 'application/octet-stream',
    'x-content-type-options': 'nosniff',
  });
  pipeline(body, response, () => {});
}
