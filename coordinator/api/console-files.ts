// The web console's own files. They hold no data, so they need no token.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { extname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { sha256 } from '#shared/node/hash';
import { builtFile } from '#shared/node/installation';

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
};

const GUARDS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cross-origin-opener-policy': 'same-origin',
  'cache-control': 'no-cache',
  vary: 'accept-encoding',
};

interface File {
  type: string;
  plain: Buffer;
  gzipped: Buffer;
  etag: string;
}

let files: Map<string, File> | undefined;

function readFiles(): Map<string, File> {
  const folder = builtFile('coordinator/console/assets');
  const entries = (existsSync(folder) ? readdirSync(folder) : []).map((name): [string, File] => {
    const plain = readFileSync(join(folder, name));
    const type = TYPES[extname(name)] ?? 'application/octet-stream';
    return [
      name === 'index.html' ? '/' : `/${name}`,
      { type, plain, gzipped: gzipSync(plain), etag: `W/"${sha256(plain).slice(0, 16)}"` },
    ];
  });
  return new Map(entries);
}

/** Whether `path` is one of them, in which case it has been sent. */
export function sendConsoleFile(path: string, request: IncomingMessage, response: ServerResponse): boolean {
  files ??= readFiles();
  const file = files.get(path);
  if (!file) return false;
  const isCurrent = request.headers['if-none-match'] === file.etag;
  const takesGzip = /\bgzip\b/.test(String(request.headers['accept-encoding']));
  response.writeHead(isCurrent ? 304 : 200, {
    ...GUARDS,
    'content-type': file.type,
    etag: file.etag,
    ...(takesGzip && { 'content-encoding': 'gzip' }),
  });
  response.end(isCurrent ? undefined : file[takesGzip ? 'gzipped' : 'plain']);
  return true;
}
