/* Uses IRIS's C interface as its programs do. It prints each check that fails. Usage: program DIAMOND_JSON */
#include <iris/gettime.h>
#include <iris/iris.h>
#include <iris/iris_macros.h>
#include <iris/verify.h>
#include <stdio.h>
#include <string.h>

#define CHECK(condition) (void)((condition) || printf("line %d: %s\n", __LINE__, #condition))
#define N 64

static size_t items = N, bytes = N * sizeof(int);
static int x[N], z[N], devices;
static char order[16];

static int note(void* letter, const int* device) {
    (void)device;
    strcat(order, letter);
    return IRIS_SUCCESS;
}

static int where(void* answer, const int* device) {
    *(int*)answer = *device;
    return IRIS_SUCCESS;
}

static int is_scaled(int factor) {
    int i, right = 1;
    for (i = 0; i < N; i++) right = right && z[i] == factor * i;
    memset(z, 0, bytes);
    return right;
}

static iris_task scaling(iris_mem out, iris_mem in, int factor, size_t count) {
    void* params[3] = {&out, in, &factor}; /* Both ways of passing memory. */
    int info[3] = {iris_w, iris_r, sizeof factor};
    iris_task task;
    iris_task_create_name("scaling", &task);
    iris_task_kernel(task, "scale", 1, NULL, &count, NULL, 3, params, info);
    return task;
}

static void explicit_copies_under_every_target(void) {
    const int targets[] = {iris_default, iris_cpu, iris_gpu, iris_fpga, iris_roundrobin, iris_roundrobin | iris_cpu, iris_depend,
                           iris_data, iris_profile, iris_random, iris_sdq, iris_any, iris_ftf, 0, 1};
    size_t t;
    for (t = 0; t < sizeof targets / sizeof *targets; t++) {
        iris_mem a, b;
        iris_task up, twice, thrice, down;
        iris_mem_create(bytes, &a);
        iris_mem_create(bytes, &b);
        iris_task_create(&up);
        iris_task_h2d(up, a, 0, bytes / 2, x);
        iris_task_h2d(up, a, bytes / 2, bytes / 2, x + N / 2);
        twice = scaling(b, a, 2, N);
        thrice = scaling(a, b, 3, N);
        iris_task_create(&down);
        iris_task_d2h_full(down, a, z);
        iris_task_depend(twice, 1, &up);
        iris_task_depend(thrice, 1, &twice);
        iris_task_depend(down, 1, &thrice);
        iris_task_submit(down, targets[t], NULL, 0); /* Each before the one that it depends on. */
        iris_task_submit(thrice, targets[t], NULL, 0);
        iris_task_submit(twice, targets[t], NULL, 0);
        iris_task_submit(up, targets[t], NULL, 0);
        CHECK(iris_task_wait(down) == IRIS_SUCCESS && is_scaled(6));
        CHECK(iris_task_wait(up) == IRIS_SUCCESS && iris_task_release(up) == IRIS_SUCCESS);
        iris_mem_release(a);
        iris_mem_release(b);
    }
}

static void data_memory_and_a_retained_task(void) {
    int other[N], i;
    iris_mem in, out;
    iris_task task;
    iris_data_mem_create(&in, x, bytes);
    iris_data_mem_create(&out, z, bytes);
    task = scaling(out, in, 5, N);
    iris_task_submit(scaling(out, in, 9, N), 0, NULL, true);
    CHECK(z[1] == 0); /* Not until it is flushed. */
    iris_task_dmem_flush_out(task, out);
    iris_task_retain(task, true);
    iris_task_submit(task, devices - 1, NULL, true);
    CHECK(is_scaled(5));
    for (i = 0; i < N; i++) other[i] = 2 * i;
    iris_data_mem_update(in, other);
    iris_task_submit(task, devices - 1, NULL, true);
    CHECK(is_scaled(10));
    iris_task_release(task);
}

static void a_kernel_object_in_two_dimensions(void) {
    int device, width = 4;
    size_t global[2] = {4, 8}, local[2] = {2, 4};
    for (device = 0; device < devices; device++) {
        iris_mem out;
        iris_kernel kernel;
        iris_task task;
        iris_mem_create(bytes, &out);
        iris_kernel_create("grid", &kernel);
        iris_kernel_setmem_off(kernel, 0, out, 3 * sizeof(int), iris_w);
        iris_kernel_setarg(kernel, 1, sizeof width, &width);
        iris_task_create(&task);
        iris_task_malloc(task, out);
        iris_task_h2d_full(task, out, x);
        iris_task_kernel_object(task, kernel, 2, NULL, global, local);
        iris_task_d2h(task, out, 0, bytes, z);
        iris_task_submit(task, device, NULL, 1);
        CHECK(z[2] == 2 && z[3] == 0 && z[3 + 5 * 4 + 2] == 502 && z[35] == 35);
    }
}

static void pending_tasks_and_graphs(void) {
    iris_task first, second;
    iris_graph graph;
    iris_task_create(&first);
    iris_task_host(first, note, "a");
    iris_task_submit(first, iris_pending, NULL, 0);
    iris_synchronize();
    CHECK(order[0] == '\0');
    iris_task_create(&second);
    iris_task_host(second, note, "b");
    iris_task_depend(second, 1, &first);
    iris_task_submit(second, iris_default, NULL, 1);

    iris_graph_create(&graph);
    iris_task_create(&first);
    iris_task_create(&second);
    iris_task_host(first, note, "c");
    iris_task_host(second, note, "d");
    iris_task_depend(second, 1, &first);
    iris_graph_task(graph, second, iris_pending, NULL);
    iris_graph_task(graph, first, iris_ftf, NULL);
    iris_graph_retain(graph, true);
    iris_graph_submit(graph, iris_default, 1);
    iris_graph_submit(graph, iris_default, 0);
    iris_synchronize();
    iris_graph_free(graph);
    CHECK(strcmp(order, "abcdcd") == 0);
}

static void a_custom_policy(void) {
    int size;
    iris_mem in, out;
    iris_data_mem_create(&in, x, bytes);
    iris_mem_create(bytes, &out);
    CHECK(iris_register_policy("libends.so", "ends", (void*)16) == IRIS_SUCCESS);
    for (size = 8; size <= 32; size += 24) {
        int device = -1;
        iris_task task = scaling(out, in, 1, size);
        iris_task_host(task, where, &device);
        iris_task_submit(task, iris_custom, "ends", 1);
        CHECK(device == (size == 8 ? 0 : devices - 1));
    }
}

static void json_graphs_and_recording(const char* file) {
    int factor = 4, target = iris_roundrobin, i;
    bool waits = true;
    iris_mem m[4];
    iris_graph graph;
    for (i = 0; i < 4; i++) iris_mem_create(bytes, &m[i]);
    {
        void* inputs[] = {&items, &bytes, &factor, x, z, &m[0], &m[1], m[2], m[3], &target};
        iris_record_start();
        CHECK(iris_graph_create_json(file, inputs, &graph) == IRIS_SUCCESS);
        iris_graph_submit(graph, iris_default, waits);
        iris_record_stop();
        CHECK(is_scaled(7));
    }
    {
        void* inputs[] = {x, z, &m[3], &m[2], &m[1], &m[0]};
        CHECK(iris_graph_create_json("output.json", inputs, &graph) == IRIS_SUCCESS);
        iris_graph_submit(graph, iris_default, 1);
        CHECK(is_scaled(7));
    }
}

static void a_recording_keeps_the_order_of_waits(void) {
    iris_mem a, b;
    iris_task up, down;
    iris_graph graph;
    void* inputs[] = {x, z, &a, &b};
    iris_mem_create(bytes, &a);
    iris_mem_create(bytes, &b);
    iris_record_start();
    iris_task_create(&up);
    iris_task_h2d_full(up, a, x);
    iris_task_submit(up, 0, NULL, 1);
    iris_task_submit(scaling(b, a, 2, N), iris_custom, "ends", 1);
    iris_task_submit(scaling(a, b, 4, N), 0, NULL, 1);
    iris_task_create(&down);
    iris_task_d2h_full(down, a, z);
    iris_task_submit(down, 0, NULL, 1);
    iris_record_stop();
    CHECK(is_scaled(8));
    iris_mem_create(bytes, &a);
    iris_mem_create(bytes, &b);
    CHECK(iris_graph_create_json("output.json", inputs, &graph) == IRIS_SUCCESS);
    CHECK(iris_graph_submit(graph, iris_ftf, 0) == IRIS_SUCCESS && iris_graph_wait(graph) == IRIS_SUCCESS && is_scaled(8));
}

/* Each of these is reported on standard error. */
static void mistakes(void) {
    iris_task absent, dependent, a, b;
    iris_task_create(&absent);
    iris_task_kernel(absent, "absent", 1, NULL, &items, NULL, 0, NULL, NULL);
    iris_task_create(&dependent);
    iris_task_depend(dependent, 1, &absent);
    iris_task_submit(dependent, iris_default, NULL, 0);
    CHECK(iris_task_submit(absent, iris_default, NULL, 1) == IRIS_ERROR);
    CHECK(iris_task_wait(dependent) == IRIS_ERROR);

    iris_task_create_name("a", &a);
    iris_task_create_name("b", &b);
    iris_task_depend(a, 1, &b);
    iris_task_depend(b, 1, &a);
    iris_task_submit(a, iris_default, NULL, 0);
    CHECK(iris_task_submit(b, iris_default, NULL, 1) == IRIS_ERROR);
    CHECK(iris_task_wait(a) == IRIS_ERROR);
    CHECK(iris_error_count() == 2);
}

int main(int argc, char** argv) {
    int i, type = 0;
    char name[64] = "";
    for (i = 0; i < N; i++) x[i] = i;
    CHECK(iris_init(&argc, &argv, 1) == IRIS_SUCCESS);
    iris_device_count(&devices);
    iris_device_info(0, iris_type, &type, NULL);
    iris_device_info(0, iris_name, name, NULL);
    CHECK((type & (iris_cpu | iris_gpu)) != 0 && name[0] != '\0');
    explicit_copies_under_every_target();
    data_memory_and_a_retained_task();
    a_kernel_object_in_two_dimensions();
    pending_tasks_and_graphs();
    a_custom_policy();
    json_graphs_and_recording(argv[1]);
    a_recording_keeps_the_order_of_waits();
    CHECK(iris_error_count() == 0);
    mistakes();
    printf("%d devices\n", devices);
    return iris_finalize();
}
