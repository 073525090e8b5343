// The scalars in one of TensorBoard's events. The field numbers are those of event.proto, summary.proto and tensor.proto.
import { getFloat16 } from '@petamoriken/float16';
import { PbfReader } from 'pbf';
import type { Metrics } from '#shared/model/metrics';
import type { FileRecord } from './parser.ts';

interface Tensor {
  type: number;
  size: number;
  content?: Uint8Array;
  listed: number[];
}

interface Value {
  tag: string;
  simple?: number;
  tensor?: Tensor;
  plugin?: string;
}

const [BFLOAT16, HALF] = [14, 19];

/** By DataType, how `tensor_content` holds one number. */
const DECODERS: Record<number, (view: DataView) => number> = {
  1: (view) => view.getFloat32(0, true),
  2: (view) => view.getFloat64(0, true),
  3: (view) => view.getInt32(0, true),
  4: (view) => view.getUint8(0),
  5: (view) => view.getInt16(0, true),
  6: (view) => view.getInt8(0),
  9: (view) => Number(view.getBigInt64(0, true)),
  10: (view) => view.getUint8(0),
  [BFLOAT16]: (view) => new Float32Array(Uint32Array.of(view.getUint16(0, true) << 16).buffer)[0] as number,
  17: (view) => view.getUint16(0, true),
  [HALF]: (view) => getFloat16(view, 0, true),
  22: (view) => view.getUint32(0, true),
  23: (view) => Number(view.getBigUint64(0, true)),
};

function readDimension(field: number, dimension: { size: number }, pbf: PbfReader): void {
  if (field === 1) dimension.size = pbf.readVarint(true);
}

function readShape(field: number, tensor: Tensor, pbf: PbfReader): void {
  if (field === 2) tensor.size *= pbf.readMessage(readDimension, { size: 0 }).size;
}

function readTensor(field: number, tensor: Tensor, pbf: PbfReader): void {
  if (field === 1) tensor.type = pbf.readVarint();
  else if (field === 2) pbf.readMessage(readShape, tensor);
  else if (tensor.size !== 1) return;
  else if (field === 4) tensor.content = pbf.readBytes();
  else if (field === 5) pbf.readPackedFloat(tensor.listed);
  else if (field === 6) pbf.readPackedDouble(tensor.listed);
  else if ([7, 10, 11, 13, 16, 17].includes(field)) pbf.readPackedVarint(tensor.listed, field !== 17);
}

function readPluginData(field: number, value: Value, pbf: PbfReader): void {
  if (field === 1) value.plugin = pbf.readString();
}

function readMetadata(field: number, value: Value, pbf: PbfReader): void {
  if (field === 1) pbf.readMessage(readPluginData, value);
}

function readValue(field: number, value: Value, pbf: PbfReader): void {
  if (field === 1) value.tag = pbf.readString();
  else if (field === 2) value.simple = pbf.readFloat();
  else if (field === 8) value.tensor = pbf.readMessage(readTensor, { type: 0, size: 1, listed: [] });
  else if (field === 9) pbf.readMessage(readMetadata, value);
}

function numberIn({ type, size, content, listed: [listed = 0] }: Tensor): number | undefined {
  const decode = DECODERS[type];
  if (size !== 1 || !decode) return undefined;
  if (content?.length) return decode(new DataView(content.buffer, content.byteOffset, content.length));
  // `half_val` lists bit patterns.
  return type === HALF || type === BFLOAT16 ? decode(new DataView(Uint16Array.of(listed).buffer)) : listed;
}

function readSummary(field: number, values: Metrics, pbf: PbfReader): void {
  if (field !== 1) return;
  const { tag, simple, tensor, plugin = 'scalars' } = pbf.readMessage<Value>(readValue, { tag: '' });
  const number = simple ?? (tensor && plugin === 'scalars' ? numberIn(tensor) : undefined);
  // Lightning logs this placeholder beside the hyperparameters.
  if (number !== undefined && !(tag === 'hp_metric' && number === -1)) values[tag] = number;
}

function readEvent(field: number, record: FileRecord, pbf: PbfReader): void {
  if (field === 1) record.wallTime = pbf.readDouble();
  else if (field === 2) record.step = pbf.readVarint(true);
  else if (field === 5) pbf.readMessage(readSummary, record.values);
}

/** Undefined for an event with no scalar. */
export function scalarsIn(event: Uint8Array): FileRecord | undefined {
  const record = new PbfReader(event).readFields<FileRecord>(readEvent, { values: {}, step: 0 });
  return Object.keys(record.values).length > 0 ? record : undefined;
}
