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
#define MATRIX(gpu, rows, columns, ...) matrix(gpu, rows, columns, (float[]){__VA_ARGS__})

glesium_tensor matrix(glesium_device gpu, size_t rows, size_t columns, const float *values);
bool holds(glesium_tensor tensor, const float *expected, size_t count);

// Returns a field of a report, and closes the report.
double take_number(glesium_report report, const char *path);

void test_tensors(glesium_device gpu);
void test_products(glesium_device gpu);
void test_linear(glesium_device gpu);
void test_kernels(glesium_device gpu);
void test_operators(glesium_device gpu);
void test_reports(glesium_device gpu);
void test_bad_arguments(glesium_device gpu);
void test_handles(glesium_device gpu);
void test_tasks(glesium_device gpu);
void test_export(void);
void test_attached(void);

#endif
