// What `import … from 'pairgrid'` gives.
export type { Report } from '#shared/report';
export * from '#tracks/kit/index';
