// A batch of vectors goes through the layers of a small neural network. The program knows nothing of Tutti.
//   cc network.c -lOpenCL -o network && ./network [LAYERS]
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef KERNELS
#define KERNELS "network.cl"
#endif

enum { batch = 256, width = 256, count = batch * width };
enum { rows = 1, columns = 1 }; // Of the outputs that one work-item computes.

static cl_int status;

static void check(cl_int code) {
    if (code != CL_SUCCESS) {
        fprintf(stderr, "network: OpenCL gave the error %d\n", code);
        exit(1);
    }
}

static cl_program build(cl_context context) {
    static char text[1 << 16];
    FILE* file = fopen(KERNELS, "r");
    if (file == NULL || fread(text, 1, sizeof text - 1, file) == 0) {
        perror(KERNELS);
        exit(1);
    }
    fclose(file);
    char options[64];
    snprintf(options, sizeof options, "-DROWS_PER_THREAD=%d -DCOLUMNS_PER_THREAD=%d", rows, columns);
    cl_program program = clCreateProgramWithSource(context, 1, (const char*[]){text}, NULL, &status);
    check(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    return program;
}

static cl_mem randomBuffer(cl_context context) {
    static float values[count];
    for (int i = 0; i < count; ++i) {
        values[i] = (float)(drand48() - 0.5);
    }
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, &status);
    check(status);
    return buffer;
}

// Its parameters are the buffers, and then the numbers.
static cl_kernel kernelWith(cl_program program, const char* name, const cl_mem* buffers, const int* numbers) {
    cl_kernel kernel = clCreateKernel(program, name, &status);
    cl_uint place = 0;
    for (; *buffers != NULL; ++buffers) {
        check(clSetKernelArg(kernel, place++, sizeof *buffers, buffers));
    }
    for (; *numbers != 0; ++numbers) {
        check(clSetKernelArg(kernel, place++, sizeof *numbers, numbers));
    }
    return kernel;
}

int main(int argc, char** argv) {
    const int layers = argc > 1 ? atoi(argv[1]) : 100;
    cl_platform_id platform;
    cl_device_id device;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    check(status);
    cl_program program = build(context);
    cl_mem values = randomBuffer(context);
    cl_mem weights = randomBuffer(context);
    cl_mem sums = randomBuffer(context);

    cl_kernel dense = kernelWith(program, "dense", (cl_mem[]){values, weights, sums, NULL}, (int[]){batch, width, 0});
    cl_kernel activate = kernelWith(program, "activate", (cl_mem[]){sums, NULL}, (int[]){count, 0});
    cl_kernel normalize = kernelWith(program, "normalize_rows", (cl_mem[]){sums, values, NULL}, (int[]){width, 0});
    const size_t outputs[] = {width / columns, batch / rows};
    for (int layer = 0; layer < layers; ++layer) {
        check(clEnqueueNDRangeKernel(queue, dense, 2, NULL, outputs, (size_t[]){16, 1}, 0, NULL, NULL));
        check(clEnqueueNDRangeKernel(queue, activate, 1, NULL, (size_t[]){count}, NULL, 0, NULL, NULL));
        check(clEnqueueNDRangeKernel(queue, normalize, 1, NULL, (size_t[]){batch}, (size_t[]){16}, 0, NULL, NULL));
    }

    static float result[count];
    check(clEnqueueReadBuffer(queue, values, CL_TRUE, 0, sizeof result, result, 0, NULL, NULL));
    double total = 0;
    for (int i = 0; i < count; ++i) {
        total += result[i];
    }
    printf("After %d layers, the mean is %.4f.\n", layers, total / count);
    return 0;
}
