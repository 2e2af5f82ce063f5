__kernel void saxpy(int n, float a, __global const float* x, __global const float* y, __global float* z) {
    const int i = get_global_id(0);
    if (i < n) z[i] = a * x[i] + y[i];
}
