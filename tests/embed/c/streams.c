// Reductions, scans, compaction and sorting. The numbers are small, and so exact in any arithmetic.
#include "check.h"

static glesium_tensor five(glesium_device gpu) {
    return UPLOAD(gpu, GLESIUM_F32, float, SHAPE(5), 3, -1, 4, 1, -5);
}

static void test_reductions(glesium_device gpu) {
    glesium_tensor x = five(gpu), out = {0};
    double bound = -1;
    OK(glesium_tensor_reduce(x, "sum", &out));
    HOLDS(out, 2);
    OK(glesium_tensor_reduce(x, "argmax", &out));
    WORDS(out, 2);
    OK(glesium_tensor_reduce_axis(MATRIX(gpu, 2, 3, 1, 2, 3, 4, 5, 6), "sum", 1, &out));
    HOLDS(out, 6, 15);
    OK(glesium_tensor_scan(x, "exclusive", &out));
    HOLDS(out, 0, 3, 2, 6, 7);
    OK(glesium_tensor_histogram(x, 2, -6, 6, &out));
    WORDS(out, 2, 3);
    OK(glesium_tensor_sum_error_bound(x, 5, &bound));
    CHECK(bound > 0 && bound < 0.1);
    bound = -1;
    OK(glesium_tensor_scan_error_bound(x, 5, &bound));
    CHECK(bound > 0 && bound < 0.1);

    FAILS(INVALID_ARGUMENT, glesium_tensor_reduce(x, "total", &out));
    CHECK(strstr(glesium_last_error(), "count-finite"));
    FAILS(INVALID_ARGUMENT, glesium_tensor_scan(x, NULL, &out));
}

static void test_moves(glesium_device gpu) {
    glesium_tensor x = five(gpu), mask = UPLOAD(gpu, GLESIUM_U32, uint32_t, SHAPE(5), 1, 0, 0, 7, 1), out = {0}, at = {0};
    OK(glesium_tensor_compact(x, mask, &out));
    HOLDS(out, 3, 1, -5);
    OK(glesium_tensor_compact_with_indices(x, mask, &out, &at));
    HOLDS(out, 3, 1, -5);
    WORDS(at, 0, 3, 4);
    OK(glesium_tensor_gather(x, at, &out));
    HOLDS(out, 3, 1, -5);
    OK(glesium_tensor_slice(x, 0, 1, 3, &out));
    OK(glesium_tensor_concat((glesium_tensor[]){out, x}, 2, &out));
    HOLDS(out, -1, 4, 3, -1, 4, 1, -5);

    size_t open = glesium_open_handles();
    FAILS(INVALID_ARGUMENT, glesium_tensor_compact_with_indices(x, mask, &out, NULL));
    FAILS(INVALID_ARGUMENT, glesium_tensor_compact_with_indices(x, mask, &out, &out));
    FAILS(INVALID_ARGUMENT, glesium_tensor_gather(x, mask, &out));
    FAILS(INVALID_ARGUMENT, glesium_tensor_concat(NULL, 0, &out));
    FAILS(LIMIT_EXCEEDED, glesium_tensor_concat(&x, (size_t)-1, &out));
    FAILS(INVALID_HANDLE, glesium_tensor_concat((glesium_tensor[]){x, {0}}, 2, &out));
    CHECK(glesium_open_handles() == open);
}

static void test_sorting(glesium_device gpu) {
    glesium_tensor x = five(gpu), out = {0}, second = {0};
    OK(glesium_tensor_sort(x, "ascending", &out));
    HOLDS(out, -5, -1, 1, 3, 4);
    OK(glesium_tensor_argsort(x, "descending", &out));
    WORDS(out, 2, 0, 3, 1, 4);
    OK(glesium_tensor_sort_with_values(x, out, "ascending", &out, &second));
    HOLDS(out, -5, -1, 1, 3, 4);
    WORDS(second, 4, 0, 1, 2, 3);
    OK(glesium_tensor_top_k(x, 2, &out, &second));
    HOLDS(out, 4, 3);
    WORDS(second, 2, 0);
}

static void test_with_kernels(glesium_device gpu) {
    glesium_kernel product = {0}, above = {0}, repeat = {0};
    glesium_tensor x = five(gpu), out = {0}, at = {0};
    glesium_report report = {0};
    OK(glesium_kernel_new(gpu, "float kernel(float a, float b) { return a * b; }", NULL, NULL, &product));
    OK(glesium_tensor_reduce_by(x, product, NULL, 0, &out));
    HOLDS(out, 60);
    OK(glesium_tensor_reduce_axis_by(MATRIX(gpu, 2, 2, 1, 2, 3, 4), product, NULL, 0, 1, &out));
    HOLDS(out, 2, 12);

    OK(glesium_kernel_new(gpu, "bool kernel(float x, float least) { return x > least; }", NULL, NULL, &above));
    glesium_argument least = {.name = "least", .numbers = (double[]){2}, .count = 1};
    OK(glesium_tensor_compact_by(x, above, &least, 1, &out));
    HOLDS(out, 3, 4);
    OK(glesium_tensor_compact_by_with_indices(x, above, &least, 1, &out, &at));
    WORDS(at, 0, 2);
    FAILS(INVALID_ARGUMENT, glesium_tensor_compact_by(x, above, NULL, 0, &out));
    FAILS(INVALID_HANDLE, glesium_tensor_compact_by(x, (glesium_kernel){x.id}, NULL, 0, &out));

    const char *source = "void kernel(float a[], out float kept[2]) {"
                         " float x = a[thread.x]; if (x > 0.0) push(x); if (x > 3.0) push(-x); }";
    OK(glesium_kernel_new(gpu, source, NULL, NULL, &repeat));
    OK(glesium_kernel_info(repeat, &report));
    CHECK(take_number(report, "outputs.0.max_pushes") == 2);
    OK(glesium_kernel_run(repeat, SHAPE(5), &(glesium_argument){.tensor = x}, 1, NULL, &out, 1));
    HOLDS(out, 3, 4, -4, 1);
}

static void test_by_name(glesium_device gpu) {
    glesium_tensor x = {0}, out = {0}, parts[2] = {{0}};
    OK(glesium_device_make(gpu, "arange", (double[]){GLESIUM_F32, 1, 5, 1}, 4, 0, &x));
    OK(glesium_tensor_call("rfft", &x, 1, NULL, 0, NULL, &out, 1));
    HOLDS(out, 10, 0, -2, 2, -2, 0);
    OK(glesium_tensor_call("pad", &x, 1, (double[]){1, 2}, 2, (const char *[]){"reflect", NULL}, &out, 1));
    HOLDS(out, 2, 1, 2, 3, 4, 3, 2);
    OK(glesium_tensor_call("split", &x, 1, (double[]){0, 1, 3}, 3, NULL, parts, 2));
    HOLDS(parts[1], 2, 3, 4);
    FAILS(INVALID_ARGUMENT, glesium_device_make(gpu, "eye", (double[]){2, 2}, 2, 0, &out));
    FAILS(INVALID_ARGUMENT, glesium_device_make(gpu, "noise", NULL, 0, 0, &out));
}

void test_streams(glesium_device gpu) {
    test_by_name(gpu);
    test_with_kernels(gpu);
    test_reductions(gpu);
    test_moves(gpu);
    test_sorting(gpu);
}
