import { findPython } from '#agent/io/python';

export default async function setup({ provide }) {
  provide('python', await findPython());
}
