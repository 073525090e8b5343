// A process of its own, because the library that makes a certificate would stay in the agent's memory for good.
import { selfSignedPem } from '#shared/node/self-signed';

process.stdout.write(await selfSignedPem());
