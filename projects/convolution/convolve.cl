// The image has a border of 3 on every side, so the filter never leaves it.
__kernel void convolve(int width, int height, __global const float* image, __global float* result,
                       __constant float* weights, __local float* tile) {
    const int x = get_global_id(0);
    const int y = get_global_id(1) * ROWS;
#if STAGED
    const int left = get_group_id(0) * get_local_size(0);
    const int top = get_group_id(1) * get_local_size(1) * ROWS;
    const int pitch = get_local_size(0) + 6;
    for (int j = get_local_id(1); j < get_local_size(1) * ROWS + 6; j += get_local_size(1)) {
        for (int i = get_local_id(0); i < pitch; i += get_local_size(0)) {
            tile[j * pitch + i] = image[min(top + j, height + 5) * (width + 6) + min(left + i, width + 5)];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    __local const float* window = &tile[(y - top) * pitch + x - left];
#else
    const int pitch = width + 6;
    __global const float* window = &image[y * pitch + x];
#endif
    for (int row = 0; row < ROWS && y + row < height && x < width; ++row) {
        float sum = 0;
#pragma unroll
        for (int i = 0; i < 49; ++i) {
            sum += window[(row + i / 7) * pitch + i % 7] * weights[i];
        }
        result[(y + row) * width + x] = sum;
    }
}
