__kernel void scale(__global int* out, __global const int* in, int factor) {
    out[get_global_id(0)] = factor * in[get_global_id(0)];
}

__kernel void sum(__global int* out, __global const int* a, __global const int* b) {
    out[get_global_id(0)] = a[get_global_id(0)] + b[get_global_id(0)];
}

__kernel void grid(__global int* out, int width) {
    out[get_global_id(1) * width + get_global_id(0)] = 100 * get_global_id(1) + get_global_id(0);
}
