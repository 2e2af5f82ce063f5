/* The kernels of kernel.cl, in the form that IRIS wants for its OpenMP device. */
#include <iris/iris_openmp.h>

static int* memory[3];
static int number;

static void scale(__global int* out, __global int* in, int factor, IRIS_OPENMP_KERNEL_ARGS) {
    size_t i;
#pragma omp parallel for private(i)
    IRIS_OPENMP_KERNEL_BEGIN(i)
    out[i] = factor * in[i];
    IRIS_OPENMP_KERNEL_END
}

static void sum(int* out, int* a, int* b, IRIS_OPENMP_KERNEL_ARGS) {
    size_t i;
    IRIS_OPENMP_KERNEL_BEGIN(i)
    out[i] = a[i] + b[i];
    IRIS_OPENMP_KERNEL_END
}

static void grid(int* out, int width, IRIS_OPENMP_KERNEL_ARGS) {
    size_t y, x;
    IRIS_OPENMP_KERNEL_BEGIN2D(y, x)
    out[y * width + x] = 100 * y + x;
    IRIS_OPENMP_KERNEL_END2D
}

int iris_openmp_kernel(const char* name) {
    const char* names[] = {"scale", "sum", "grid"};
    iris_openmp_lock();
    for (iris_openmp_kernel_idx = 0; iris_openmp_kernel_idx < 3; iris_openmp_kernel_idx++)
        if (strcmp(name, names[iris_openmp_kernel_idx]) == 0) return IRIS_SUCCESS;
    return IRIS_ERROR;
}

int iris_openmp_setarg(int index, size_t size, void* value) {
    (void)index;
    memcpy(&number, value, size);
    return IRIS_SUCCESS;
}

int iris_openmp_setmem(int index, void* address) {
    memory[index] = address;
    return IRIS_SUCCESS;
}

int iris_openmp_launch(int dimensions, size_t* offset, size_t* range) {
    (void)dimensions;
    if (iris_openmp_kernel_idx == 0) scale(memory[0], memory[1], number, offset, range);
    if (iris_openmp_kernel_idx == 1) sum(memory[0], memory[1], memory[2], offset, range);
    if (iris_openmp_kernel_idx == 2) grid(memory[0], number, offset, range);
    iris_openmp_unlock();
    return IRIS_SUCCESS;
}
