import type { Readable } from 'node:stream';
import { invitedRoles, type Shelf, shelves } from '#shared/api';
import { hashSchema } from '#shared/code';
import { codeOf } from '#shared/errors';
import { HttpError } from '../io/http.ts';
import type { Call, Route } from './route.ts';

function blobId({ id }: Call): string {
  if (hashSchema.safeParse(id).success) return id;
  throw new HttpError(400, "A blob's id is 64 hexadecimal digits.");
}

async function store(call: Call, shelf: Shelf): Promise<{ id: string }> {
  const { pool, request } = call;
  try {
    return { id: await pool[shelf].write(request.iterator({ destroyOnReturn: false }), blobId(call)) };
  } catch (error) {
    if (!['ENOSPC', 'EDQUOT'].includes(codeOf(error) ?? '')) throw error;
    const message =
      "The coordinator's disk is full, so it cannot take files. Agents keep theirs. Free some space there.";
    pool.log.error(message);
    throw new HttpError(503, message);
  }
}

function read(call: Call, shelf: Shelf): Readable {
  if (call.pool[shelf].has(blobId(call))) return call.pool[shelf].read(call.id);
  throw new HttpError(
    410,
    `The coordinator no longer has blob ${call.id}. Run the study again with --fresh.`,
  );
}

const WRITERS = ['member', 'agent'] as const;

export const blobRoutes: Route[] = shelves.flatMap((shelf) => [
  { method: 'GET', path: `/${shelf}/:id`, roles: invitedRoles, answer: (call) => read(call, shelf) },
  {
    method: 'GET',
    path: `/${shelf}/:id/stored`,
    roles: WRITERS,
    answer: (call) => ({ stored: call.pool[shelf].has(blobId(call)) }),
  },
  { method: 'PUT', path: `/${shelf}/:id`, roles: WRITERS, answer: (call) => store(call, shelf) },
]);
