__kernel void set(__global float* x, float value) { x[0] = value + 0.25f; }
