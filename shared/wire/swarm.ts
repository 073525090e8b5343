// How agents and their coordinator talk about passing a blob's pieces from agent to agent.
import * as z from 'zod';
import { hashSchema } from '../model/code.ts';
import { limits } from '../model/limits.ts';

const pieceSchema = z.int().nonnegative().max(limits.blobPieces);
const agentIdSchema = z.string().max(64);
const blobsSchema = z.array(hashSchema).max(limits.stock);

const doorSchema = z.object({
  host: z.union([z.ipv4(), z.ipv6()]),
  port: z.int().min(1).max(65_535),
  fingerprint: hashSchema,
});

/** What an agent has on its disk. */
export const stockSchema = z.object({
  unpacked: blobsSchema,
  /** The blobs that it can serve whole. */
  served: blobsSchema,
  /** Absent while it serves nobody. Tickets are signed with `key`, and expire by its own monotonic clock. */
  server: doorSchema.extend({ key: z.string().min(16).max(64), clockMs: z.number() }).optional(),
});

/** Where an agent stands with a blob that it is fetching. */
export const wantSchema = z.object({
  blob: hashSchema,
  pieces: pieceSchema,
  /** A bit for each piece. */
  have: z.custom<Uint8Array>((value) => value instanceof Uint8Array && 8 * value.length <= limits.blobPieces),
  /** Without `from`, from the coordinator. */
  fetching: z
    .array(z.object({ piece: pieceSchema, from: agentIdSchema.optional() }))
    .max(limits.piecesAtOnce),
  /** Peers that it could not reach, or that sent a bad piece. */
  shuns: z.union([z.array(agentIdSchema).max(limits.shunnedPeers), z.literal('all')]),
});

/** Without `peer`, the piece is to come from the coordinator. */
export const orderSchema = z.object({
  piece: pieceSchema,
  peer: doorSchema.extend({ id: agentIdSchema, ticket: z.string().max(256) }).optional(),
});

export type Stock = z.infer<typeof stockSchema>;
export type Want = z.infer<typeof wantSchema>;
export type Order = z.infer<typeof orderSchema>;
export type Peer = NonNullable<Order['peer']>;

/** GET /blobs/ID/pieces. The hash of the hashes is the blob's id. */
export interface PieceList {
  bytes: number;
  hashes: string[];
}

export const noPieces = (count: number): Uint8Array => new Uint8Array(Math.ceil(count / 8));

export const hasPiece = (have: Uint8Array, piece: number): boolean =>
  (((have[piece >> 3] ?? 0) >> (piece & 7)) & 1) === 1;

export function addPiece(have: Uint8Array, piece: number): void {
  have[piece >> 3] = (have[piece >> 3] ?? 0) | (1 << (piece & 7));
}

/** Its `end` is included, as in a stream's range. */
export const pieceRange = (piece: number): { start: number; end: number } => ({
  start: piece * limits.blobPieceBytes,
  end: (piece + 1) * limits.blobPieceBytes - 1,
});
