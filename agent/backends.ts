// The training backends, for `setup` and `doctor`.
export { PARTS } from './core/backend-protocol.ts';
export { compareWithWasm, TOLERANCE } from './io/backends/agreement.ts';
export {
  backendsFolder,
  currentInstall,
  currentInstallFile,
  folderOf,
  type Install,
  type InstallableName,
  installsFolder,
} from './io/backends/installs.ts';
export { isInstalled, type OkProbe, type Probe, probeBackend, probeInstall } from './io/backends/probe.ts';
