// The HTTP JSON API. Every route needs a bearer token.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { API_PATH } from '#shared/api';
import { messageOf } from '#shared/errors';
import { VERSION } from '#shared/node/installation';
import { HttpError, sendBytes, sendJson, statusOf } from '../io/http.ts';
import { blobRoutes } from './blob-routes.ts';
import type { Pool } from './route.ts';
import { studyRoutes } from './study-routes.ts';
import { tokenRoutes } from './token-routes.ts';

const routes = [...studyRoutes, ...tokenRoutes, ...blobRoutes].map((route) => ({
  ...route,
  pattern: new RegExp(`^${API_PATH}${route.path.replace(':id', '([^/]+)')}$`),
}));

function answer(pool: Pool, request: IncomingMessage): unknown {
  const [path = '', query] = (request.url ?? '').split('?');
  for (const route of routes) {
    const match = route.method === request.method && route.pattern.exec(path);
    if (!match) continue;
    const tokenId = pool.tokens.authorize(request, route.roles);
    return route.answer({ pool, tokenId, request, id: match[1] ?? '', query: new URLSearchParams(query) });
  }
  throw new HttpError(404, `This pairgrid ${VERSION} coordinator has no route ${request.method} ${path}.`);
}

export async function serveApi(
  pool: Pool,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  try {
    const body = await answer(pool, request);
    if (body instanceof Readable) sendBytes(response, body);
    else sendJson(response, 200, body);
  } catch (error) {
    const status = statusOf(error);
    if (status === 500 && !request.socket.destroyed) pool.log.error({ err: error }, 'a request failed');
    // Reading the rest of a refused upload lets its sender see the answer.
    request.resume();
    sendJson(response, status, { error: messageOf(error) });
  }
}
