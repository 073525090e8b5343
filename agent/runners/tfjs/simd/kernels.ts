// AssemblyScript, which the build compiles to kernels.wasm. It works in the wasm backend's own memory and allocates
// nothing. Every address and stride is in bytes, and every value is a float32.

/** Four rows by eight columns of a product, whose sums stay in registers. */
function tile(a: usize, aRow: usize, aInner: usize, b: usize, out: usize, width: usize, inner: usize): void {
  let left0 = f32x4.splat(0);
  let left1 = left0;
  let left2 = left0;
  let left3 = left0;
  let right0 = left0;
  let right1 = left0;
  let right2 = left0;
  let right3 = left0;
  for (let k: usize = 0; k < inner; k++, a += aInner, b += width) {
    const left = v128.load(b);
    const right = v128.load(b, 16);
    let factor = v128.load32_splat(a);
    left0 = f32x4.add(left0, f32x4.mul(factor, left));
    right0 = f32x4.add(right0, f32x4.mul(factor, right));
    factor = v128.load32_splat(a + aRow);
    left1 = f32x4.add(left1, f32x4.mul(factor, left));
    right1 = f32x4.add(right1, f32x4.mul(factor, right));
    factor = v128.load32_splat(a + 2 * aRow);
    left2 = f32x4.add(left2, f32x4.mul(factor, left));
    right2 = f32x4.add(right2, f32x4.mul(factor, right));
    factor = v128.load32_splat(a + 3 * aRow);
    left3 = f32x4.add(left3, f32x4.mul(factor, left));
    right3 = f32x4.add(right3, f32x4.mul(factor, right));
  }
  storeEight(out, left0, right0);
  storeEight(out + width, left1, right1);
  storeEight(out + 2 * width, left2, right2);
  storeEight(out + 3 * width, left3, right3);
}

function storeEight(out: usize, left: v128, right: v128): void {
  v128.store(out, left);
  v128.store(out, right, 16);
}

/** One row of a product, from byte `from` on. It adds in the same order as `tile`. */
function strip(a: usize, aInner: usize, b: usize, out: usize, width: usize, inner: usize, from: usize): void {
  let at = from;
  for (; at + 16 <= width; at += 16) {
    let sums = f32x4.splat(0);
    for (let k: usize = 0; k < inner; k++)
      sums = f32x4.add(sums, f32x4.mul(v128.load32_splat(a + k * aInner), v128.load(b + k * width + at)));
    v128.store(out + at, sums);
  }
  for (; at < width; at += 4) {
    let sum: f32 = 0;
    for (let k: usize = 0; k < inner; k++) sum += load<f32>(a + k * aInner) * load<f32>(b + k * width + at);
    store<f32>(out + at, sum);
  }
}

/** a·b, where `a` has any strides and so may be transposed. */
export function multiply(
  a: usize,
  aRow: usize,
  aInner: usize,
  b: usize,
  out: usize,
  rows: usize,
  inner: usize,
  columns: usize,
): void {
  const width = columns * 4;
  const tiled = width & ~31;
  let row: usize = 0;
  for (; row + 4 <= rows; row += 4) {
    for (let at: usize = 0; at < tiled; at += 32)
      tile(a + row * aRow, aRow, aInner, b + at, out + row * width + at, width, inner);
    for (let each = row; tiled < width && each < row + 4; each++)
      strip(a + each * aRow, aInner, b, out + each * width, width, inner, tiled);
  }
  for (; row < rows; row++) strip(a + row * aRow, aInner, b, out + row * width, width, inner, 0);
}

/** The dot product of the vector `a` with each row of `b`. */
export function dots(a: usize, b: usize, out: usize, rows: usize, inner: usize): void {
  const width = inner * 4;
  for (let row: usize = 0; row < rows; row++, b += width) {
    let sums = f32x4.splat(0);
    let at: usize = 0;
    for (; at + 16 <= width; at += 16)
      sums = f32x4.add(sums, f32x4.mul(v128.load(a + at), v128.load(b + at)));
    let sum = f32x4.extract_lane(sums, 0) + f32x4.extract_lane(sums, 1);
    sum += f32x4.extract_lane(sums, 2) + f32x4.extract_lane(sums, 3);
    for (; at < width; at += 4) sum += load<f32>(a + at) * load<f32>(b + at);
    store<f32>(out + 4 * row, sum);
  }
}

export function transpose(from: usize, to: usize, rows: usize, columns: usize): void {
  for (let column: usize = 0; column < columns; column++)
    for (let row: usize = 0; row < rows; row++, to += 4)
      store<f32>(to, load<f32>(from + 4 * (row * columns + column)));
}

export function sumRows(from: usize, out: usize, rows: usize, columns: usize): void {
  const width = columns * 4;
  memory.fill(out, 0, width);
  for (let row: usize = 0; row < rows; row++, from += width) {
    let at: usize = 0;
    for (; at + 16 <= width; at += 16)
      v128.store(out + at, f32x4.add(v128.load(out + at), v128.load(from + at)));
    for (; at < width; at += 4) store<f32>(out + at, load<f32>(out + at) + load<f32>(from + at));
  }
}

/** `count` runs of `width` bytes, each a stride after the last. */
export function copyRuns(
  from: usize,
  fromStride: usize,
  to: usize,
  toStride: usize,
  count: usize,
  width: usize,
): void {
  for (let run: usize = 0; run < count; run++, from += fromStride, to += toStride) {
    let at: usize = 0;
    for (; at + 16 <= width; at += 16) v128.store(to + at, v128.load(from + at));
    for (; at < width; at += 4) store<u32>(to + at, load<u32>(from + at));
  }
}
