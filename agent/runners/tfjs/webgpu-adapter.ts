// What a WebGPU adapter is, from what it says of itself.
import type { Device } from '../../core/backend-protocol.ts';

/** In Dawn, `device` is the card's name in lower case with hyphens, and `description` is its driver. */
export interface AdapterInfo {
  vendor: string;
  architecture: string;
  device: string;
  description: string;
  isFallbackAdapter?: boolean;
}

const SOFTWARE = /llvmpipe|lavapipe|swiftshader|\bwarp\b|basic.render|software/i;

export function describeAdapter(info: AdapterInfo): Omit<Device, 'label'> {
  const { vendor, architecture, device, description } = info;
  const card = device.replaceAll('-', ' ').trim() || `${vendor} ${architecture}`.trim();
  return {
    name: description ? `${card} (${description})` : card,
    // Windows' WARP is not always flagged as a fallback.
    isGpu: !info.isFallbackAdapter && !SOFTWARE.test(`${architecture} ${device} ${description}`),
    vendor: vendor.toLowerCase(),
  };
}
