/* The C interface of ORNL's IRIS, over Tutti's runtime. Link with -liris. docs/iris.md lists what differs. */
#ifndef IRIS_IRIS_H
#define IRIS_IRIS_H

#include <stddef.h>
#include <stdint.h>
#if !defined(__cplusplus) && !defined(bool)
#if !defined(true) && !defined(false)
#include <stdbool.h>
#else
#define bool _Bool
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define IRIS_SUCCESS 0
#define IRIS_ERROR (-1)
#define IRIS_WARNING (-2)
#define IRIS_MAX_NDEVS 64

/* Targets. A number below iris_default is a device's index. */
#define iris_default (1 << 5)
#define iris_cpu (1 << 6)
#define iris_nvidia (1 << 7)
#define iris_amd (1 << 8)
#define iris_gpu_intel (1 << 9)
#define iris_gpu (iris_nvidia | iris_amd | iris_gpu_intel)
#define iris_phi (1 << 10)
#define iris_fpga (1 << 11)
#define iris_dsp (1 << 12)
#define iris_roundrobin (1 << 18)
#define iris_depend (1 << 19)
#define iris_data (1 << 20)
#define iris_profile (1 << 21)
#define iris_random (1 << 22)
#define iris_pending (1 << 23)
#define iris_sdq (1 << 24)
#define iris_any iris_sdq
#define iris_ftf (1 << 25)
#define iris_all iris_ftf
#define iris_custom (1 << 28)

/* What a kernel does to memory. */
#define iris_r (-1)
#define iris_w (-2)
#define iris_rw (-3)
#define iris_xr (-4)
#define iris_xw (-5)
#define iris_xrw (-6)

/* The keys of iris_platform_info() and iris_device_info(), and the back ends. */
#define iris_platform 0x1001
#define iris_vendor 0x1002
#define iris_name 0x1003
#define iris_type 0x1004
#define iris_backend 0x1005
#define iris_cuda 1
#define iris_hip 3
#define iris_levelzero 4
#define iris_opencl 5
#define iris_openmp 6

/* Handles point to nothing. */
typedef struct iris_task_handle* iris_task;
typedef struct iris_mem_handle* iris_mem;
typedef struct iris_kernel_handle* iris_kernel;
typedef struct iris_graph_handle* iris_graph;
typedef int (*iris_host_task)(void* params, const int* device);

int iris_init(int* argc, char*** argv, int sync);
int iris_finalize(void);
int iris_synchronize(void);
int iris_error_count(void);
int iris_overview(void);
int iris_timer_now(double* seconds);
int iris_env_set(const char* key, const char* value);

/* A text takes at most 64 bytes. The other answers are ints. `size` may be null. */
int iris_platform_count(int* count);
int iris_platform_info(int platform, int key, void* value, size_t* size);
int iris_device_count(int* count);
int iris_device_info(int device, int key, void* value, size_t* size);

int iris_mem_create(size_t size, iris_mem* mem);
int iris_mem_release(iris_mem mem);
int iris_data_mem_create(iris_mem* mem, void* host, size_t size);
int iris_data_mem_update(iris_mem mem, void* host);

int iris_kernel_create(const char* name, iris_kernel* kernel);
int iris_kernel_setarg(iris_kernel kernel, int index, size_t size, void* value);
int iris_kernel_setmem(iris_kernel kernel, int index, iris_mem mem, size_t mode);
int iris_kernel_setmem_off(iris_kernel kernel, int index, iris_mem mem, size_t offset, size_t mode);
int iris_kernel_release(iris_kernel kernel);

int iris_task_create(iris_task* task);
int iris_task_create_name(const char* name, iris_task* task);
int iris_task_create_perm(iris_task* task);
int iris_task_set_name(iris_task task, const char* name);
int iris_task_depend(iris_task task, int count, iris_task* tasks);
int iris_task_submit(iris_task task, int target, const char* option, int sync);
int iris_task_wait(iris_task task);
int iris_task_wait_all(int count, iris_task* tasks);
int iris_task_retain(iris_task task, int flag);
int iris_task_release(iris_task task);

int iris_task_h2d(iris_task task, iris_mem mem, size_t offset, size_t size, void* host);
int iris_task_d2h(iris_task task, iris_mem mem, size_t offset, size_t size, void* host);
int iris_task_h2d_full(iris_task task, iris_mem mem, void* host);
int iris_task_d2h_full(iris_task task, iris_mem mem, void* host);
int iris_task_dmem_flush_out(iris_task task, iris_mem mem);
int iris_task_malloc(iris_task task, iris_mem mem);
int iris_task_host(iris_task task, iris_host_task function, void* params);
/* For memory, params[i] is its handle or the handle's address. */
int iris_task_kernel(iris_task task, const char* kernel, int dimensions, size_t* offset, size_t* global, size_t* local,
                     int count, void** params, int* info);
int iris_task_kernel_object(iris_task task, iris_kernel kernel, int dimensions, size_t* offset, size_t* global,
                            size_t* local);

int iris_graph_create(iris_graph* graph);
int iris_graph_create_json(const char* path, void** inputs, iris_graph* graph);
int iris_graph_task(iris_graph graph, iris_task task, int target, const char* option);
int iris_graph_submit(iris_graph graph, int target, int sync);
int iris_graph_wait(iris_graph graph);
int iris_graph_retain(iris_graph graph, int flag);
int iris_graph_release(iris_graph graph);
int iris_graph_free(iris_graph graph);

/* The tasks that are submitted in between are written to output.json. */
int iris_record_start(void);
int iris_record_stop(void);

int iris_register_policy(const char* library, const char* name, void* params);

#ifdef __cplusplus
}
#endif

#endif
