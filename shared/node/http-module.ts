// An `import` of node:http reads all its exports, and since Node 22 one of them loads a second HTTP client of 10 MiB.
export const http: typeof import('node:http') = process.getBuiltinModule('node:http');
