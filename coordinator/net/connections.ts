// Who holds a connection. Strangers get little time and little room, and a revoked token's are cut at once.
import type { Server } from 'node:http';
import type { Socket } from 'node:net';
import { limits, timing } from '#shared/model/limits';

/** The same for a TLS socket and for the TCP socket under it. */
const peerOf = (socket: Socket): string =>
  `${socket.remoteAddress} ${socket.remotePort} ${socket.localAddress}`;

export class Door {
  /** Connections that have not shown a valid token, oldest first. */
  readonly #strangers = new Map<string, { socket: Socket; sinceMs: number }>();
  readonly #tokenIds = new Map<Socket, string>();

  constructor(server: Server) {
    server.on('connection', (socket: Socket) => {
      const peer = peerOf(socket);
      this.#strangers.set(peer, { socket, sinceMs: performance.now() });
      socket.once(
        'close',
        () => this.#strangers.get(peer)?.socket === socket && this.#strangers.delete(peer),
      );
      // The oldest goes and not the newest, so that idle connections cannot lock a real agent out.
      const [oldest] = this.#strangers.keys();
      if (oldest !== undefined && this.#strangers.size > limits.strangers) this.#turnAway(oldest);
    });
  }

  #turnAway(peer: string): void {
    this.#strangers.get(peer)?.socket.destroy();
    this.#strangers.delete(peer);
  }

  admit(socket: Socket, tokenId: string): void {
    this.#strangers.delete(peerOf(socket));
    if (!this.#tokenIds.has(socket)) socket.once('close', () => this.#tokenIds.delete(socket));
    this.#tokenIds.set(socket, tokenId);
  }

  turnAwayLoiterers(): void {
    for (const [peer, { sinceMs }] of this.#strangers)
      if (performance.now() - sinceMs > timing.connectTimeoutMs) this.#turnAway(peer);
  }

  expel(tokenId: string): void {
    for (const [socket, holder] of this.#tokenIds) if (holder === tokenId) socket.destroy();
  }

  closeAll(): void {
    for (const peer of this.#strangers.keys()) this.#turnAway(peer);
    for (const socket of this.#tokenIds.keys()) socket.destroy();
  }
}
