__kernel void scale(__global int* out, __global const int* in, int factor) {
    out[get_global_id(0)] = factor * in[get_global_id(0)];
}

__kernel void sum(__global int* out, __global const int* a, __global const int* b) {
    out[get_global_id(0)] = a[get_global_id(0)] + b[get_global_id(0)];
}
