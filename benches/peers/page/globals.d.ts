// What the peers' browser bundles define.

declare const tf: typeof import("@tensorflow/tfjs-core");

declare const weblas: {
  sgemm(
    m: number,
    n: number,
    k: number,
    alpha: number,
    a: Float32Array,
    b: Float32Array,
    beta: number,
    c: null,
  ): Float32Array<ArrayBuffer>;
  gpu: { gl: { context: WebGLRenderingContext } };
};
