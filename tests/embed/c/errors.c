// The mistakes that a C program makes, each of which must be a status and not a crash.
#include <math.h>

#include "check.h"

static glesium_status open_with(const char *name, const char *value) {
    glesium_device gpu;
    return glesium_device_new((const char *[]){name, value, NULL}, &gpu);
}

void test_bad_arguments(glesium_device gpu) {
    const size_t square[] = {2, 2};
    float values[4] = {1, 2, 3, 4};
    glesium_tensor a = matrix(gpu, 2, 2, values), row = matrix(gpu, 1, 3, values), out = {42};
    size_t rank;

    FAILS(INVALID_ARGUMENT, glesium_device_tensor(gpu, square, 2, GLESIUM_F32, values, 4, NULL));
    FAILS(INVALID_ARGUMENT, glesium_device_tensor(gpu, NULL, 2, GLESIUM_F32, values, 4, &out));
    FAILS(INVALID_ARGUMENT, glesium_device_tensor(gpu, square, 2, GLESIUM_F32, NULL, 4, &out));
    FAILS(INVALID_ARGUMENT, glesium_device_tensor(gpu, square, 2, GLESIUM_F32, values, 3, &out));
    FAILS(INVALID_ARGUMENT, glesium_device_tensor(gpu, square, 2, GLESIUM_F32, values, -4, &out));
    FAILS(INVALID_ARGUMENT, glesium_device_tensor(gpu, square, 2, 9, values, 4, &out));
    FAILS(LIMIT_EXCEEDED, glesium_device_tensor(gpu, square, -2, GLESIUM_F32, values, 4, &out));
    FAILS(LIMIT_EXCEEDED, glesium_device_full(gpu, (size_t[]){-2, 2}, 2, GLESIUM_F32, 0, &out));
    FAILS(INVALID_ARGUMENT, glesium_device_full(gpu, square, 2, GLESIUM_U8, 256, &out));
    FAILS(INVALID_ARGUMENT, glesium_device_full(gpu, square, 2, GLESIUM_I32, 0.5, &out));
    FAILS(INVALID_ARGUMENT, glesium_device_full(gpu, square, 2, GLESIUM_F32, 1e300, &out));
    FAILS(INVALID_ARGUMENT, glesium_device_tensor_as(gpu, square, 2, values, 4, NULL, &out));
    FAILS(INVALID_ARGUMENT, glesium_device_tensor_as(gpu, square, 2, values, 4, "fixed16:1", &out));
    FAILS(INVALID_ARGUMENT, glesium_device_tensor_as(gpu, square, 2, values, 4, "\xff", &out));
    FAILS(NOT_FINITE, glesium_device_tensor_as(gpu, NULL, 0, (float[]){NAN}, 1, "fixed16", &out));
    FAILS(INVALID_ARGUMENT, glesium_tensor_read_into(a, GLESIUM_F32, values, 3));
    FAILS(INVALID_ARGUMENT, glesium_tensor_read_strided(a, GLESIUM_F32, values, 4, 3));
    FAILS(INVALID_ARGUMENT, glesium_tensor_read_strided(a, GLESIUM_F32, values, 4, -1));
    FAILS(TYPE_MISMATCH, glesium_tensor_read_into(a, GLESIUM_I32, values, 4));
    FAILS(INVALID_ARGUMENT, glesium_tensor_shape(a, &rank, 1, &rank));
    FAILS(INVALID_ARGUMENT, glesium_tensor_matmul_with(a, a, 1, 1, (glesium_tensor){0}, NULL, &out));
    FAILS(SHAPE_MISMATCH, glesium_tensor_matmul(a, row, &out));
    CHECK(strstr(glesium_last_error(), "[2, 2]") && strstr(glesium_last_error(), "[1, 3]"));
    CHECK(out.id == 42);

    FAILS(INVALID_ARGUMENT, open_with("profil", "mali-400"));
    CHECK(strstr(glesium_last_error(), "profile") != NULL);
    FAILS(INVALID_ARGUMENT, open_with("profile", NULL));
    FAILS(INVALID_ARGUMENT, open_with("memory_limit", "-1"));
    FAILS(INVALID_ARGUMENT, open_with("submission_budget_ms", "nan"));
    FAILS(NO_DEVICE, open_with("render_node", "tests/embed/c/no-such-node"));

    glesium_device small = {0};
    const size_t large[] = {1024, 1024};
    OK(glesium_device_new((const char *[]){"memory_limit", "1000000", NULL}, &small));
    FAILS(OUT_OF_MEMORY, glesium_device_full(small, large, 2, GLESIUM_F32, 1, &out));
    OK(glesium_device_set_memory_limit(small, 0));
    OK(glesium_device_full(small, large, 2, GLESIUM_F32, 1, &out));
    OK(glesium_device_close(small));
    HOLDS(a, 1, 2, 3, 4);
}

void test_handles(glesium_device gpu) {
    glesium_tensor old = MATRIX(gpu, 1, 1, 1), out;
    OK(glesium_tensor_close(old));
    glesium_tensor successor = MATRIX(gpu, 1, 1, 2);
    FAILS(CLOSED, glesium_tensor_close(old));
    FAILS(CLOSED, glesium_tensor_matmul(successor, old, &out));
    FAILS(INVALID_HANDLE, glesium_tensor_close((glesium_tensor){0}));
    FAILS(INVALID_HANDLE, glesium_tensor_fill((glesium_tensor){UINT64_MAX}, 1));
    FAILS(INVALID_HANDLE, glesium_tensor_close((glesium_tensor){gpu.id}));
    FAILS(INVALID_HANDLE, glesium_device_close((glesium_device){successor.id}));

    glesium_device other = {0};
    OK(glesium_device_new(NULL, &other));
    glesium_tensor foreign = MATRIX(other, 1, 1, 3);
    FAILS(WRONG_DEVICE, glesium_tensor_matmul(successor, foreign, &out));
    OK(glesium_device_close(other));
    FAILS(CLOSED, glesium_device_close(other));
    FAILS(CLOSED, glesium_tensor_fill(foreign, 1));
    HOLDS(successor, 2);
}
