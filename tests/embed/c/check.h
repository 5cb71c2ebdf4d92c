// What the tests of the C face share. A failed check is printed and counted, and the test goes on.
#ifndef CHECK_H
#define CHECK_H

#include <glesium.h>
#include <string.h>

void check(bool passed, const char *what, const char *file, int line);

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == GLESIUM_STATUS_OK)
#define FAILS(status, call) CHECK((call) == GLESIUM_STATUS_##status && *glesium_last_error())
#define HOLDS(tensor, ...) \
    CHECK(holds(tensor, (float[]){__VA_ARGS__}, sizeof((float[]){__VA_ARGS__}) / sizeof(float)))
#define WORDS(tensor, ...) CHECK(has_bits(tensor, (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__})))
#define BYTES(tensor, ...) CHECK(has_bits(tensor, (uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__})))
#define SHAPE(...) (size_t[]){__VA_ARGS__}, sizeof((size_t[]){__VA_ARGS__}) / sizeof(size_t)
#define UPLOAD(gpu, code, type, shape, ...) \
    upload(gpu, shape, code, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}) / sizeof(type))
#define MATRIX(gpu, rows, columns, ...) matrix(gpu, rows, columns, (float[]){__VA_ARGS__})

glesium_tensor upload(glesium_device gpu, const size_t *shape, size_t rank, glesium_element_type type,
                      const void *values, size_t count);
bool has_bits(glesium_tensor tensor, const void *expected, size_t bytes);
glesium_tensor matrix(glesium_device gpu, size_t rows, size_t columns, const float *values);
bool holds(glesium_tensor tensor, const float *expected, size_t count);

// Returns a field of a report, and closes the report.
double take_number(glesium_report report, const char *path);

void test_tensors(glesium_device gpu);
void test_products(glesium_device gpu);
void test_linear(glesium_device gpu);
void test_kernels(glesium_device gpu);
void test_operators(glesium_device gpu);
void test_models(glesium_device gpu);
void test_images(glesium_device gpu);
void test_streams(glesium_device gpu);
void test_convolutions(glesium_device gpu);
void test_recordings(glesium_device gpu);
void test_reports(glesium_device gpu);
void test_bad_arguments(glesium_device gpu);
void test_handles(glesium_device gpu);
void test_tasks(glesium_device gpu);
void test_export(void);
void test_attached(void);

#endif
