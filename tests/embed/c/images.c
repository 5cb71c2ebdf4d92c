// Images.
#include <stdlib.h>

#include "check.h"

#define IMAGE(gpu, shape, ...) upload(gpu, shape, GLESIUM_U8, (uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}))
#define NEAR(tensor, ...) CHECK(is_near(tensor, (uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__})))

// Within two levels, the bound in half arithmetic.
static bool is_near(glesium_tensor image, const uint8_t *expected, size_t count) {
    uint8_t bytes[32];
    size_t len = 0;
    bool near = !glesium_tensor_len(image, &len) && len == count && !glesium_tensor_read_into(image, GLESIUM_U8, bytes, 32);
    for (size_t i = 0; near && i < count; i++) near = abs(bytes[i] - expected[i]) <= 2;
    return near;
}

static void test_yuv(glesium_device gpu) {
    // Red in JPEG's colours, with a gap after each row.
    const uint8_t nv21[] = {76, 76, 0, 0, 76, 76, 0, 0, 255, 85}, y[] = {76, 76}, u[] = {85}, v[] = {255};
    glesium_tensor out = {0};
    OK(glesium_device_tensor_from_yuv(gpu, 2, 2, "nv21", nv21, 10, 4, "bt601-full", 3, &out));
    NEAR(out, 254, 0, 0, 254, 0, 0, 254, 0, 0, 254, 0, 0);
    OK(glesium_device_tensor_from_yuv_planes(gpu, 1, 2, y, 2, u, 1, v, 1, 2, 1, 1, "bt601-full", 4, &out));
    NEAR(out, 254, 0, 0, 255, 254, 0, 0, 255);
    OK(glesium_device_tensor_from_yuv(gpu, 1, 2, "i420", (uint8_t[]){16, 235, 128, 128}, 4, 2, NULL, 3, &out));
    NEAR(out, 0, 0, 0, 255, 255, 255);
    FAILS(INVALID_ARGUMENT, glesium_device_tensor_from_yuv(gpu, 2, 2, "yuv9", nv21, 10, 4, NULL, 3, &out));
    FAILS(INVALID_ARGUMENT, glesium_device_tensor_from_yuv(gpu, 2, 2, "nv21", NULL, 10, 4, NULL, 3, &out));
    FAILS(INVALID_ARGUMENT, glesium_device_tensor_from_yuv(gpu, 2, 2, "nv21", nv21, 9, 4, NULL, 3, &out));
}

static void test_placement(glesium_device gpu, glesium_tensor grey) {
    glesium_tensor out = {0};
    double matrix[6], fitted[] = {4, 3, 7, 0, 0, 0};
    OK(glesium_tensor_place("letterbox", grey, fitted, 6, NULL, matrix, &out));
    NEAR(out, 7, 7, 7, 10, 20, 30, 40, 50, 60, 7, 7, 7);
    CHECK(matrix[0] == 1 && matrix[2] == 0 && matrix[4] == 1 && matrix[5] == -1);
    FAILS(INVALID_ARGUMENT, glesium_tensor_place("letterbox", grey, fitted, 6, NULL, NULL, &out));
    FAILS(INVALID_ARGUMENT, glesium_tensor_place("blur", grey, fitted, 6, NULL, matrix, &out));
    OK(glesium_tensor_call("warp", &grey, 1, (double[]){1, 4, -1, 0, 2, 0, 1, 0}, 8, (const char *[]){"zero", NULL}, &out, 1));
    NEAR(out, 30, 20, 10, 0);

    glesium_shared_image shared = {0};
    FAILS(INVALID_ARGUMENT, glesium_device_import_dma_buf(gpu, 4, 4, 0, 0, &(glesium_dma_buf_plane){-1, 0, 16}, 1, NULL, &shared));
    FAILS(INVALID_HANDLE, glesium_shared_image_to_tensor(shared, &out));
}

void test_images(glesium_device gpu) {
    glesium_tensor grey = IMAGE(gpu, SHAPE(2, 3, 1), 10, 20, 30, 40, 50, 60), out = {0};
    OK(glesium_tensor_crop(grey, 1, 2, 0, 2, &out));
    BYTES(out, 40, 50);
    OK(glesium_tensor_quarter_turns(grey, 1, &out));
    BYTES(out, 30, 60, 20, 50, 10, 40);
    OK(glesium_tensor_resize(grey, 1, 3, "area", &out));
    NEAR(out, 25, 35, 45);
    OK(glesium_tensor_convolve(grey, 1, 3, (float[]){1, 0, 1}, 3, 5, "zero", &out));
    NEAR(out, 25, 45, 25, 55, 105, 55);
    OK(glesium_tensor_color_matrix(grey, (float[]){-1, 100}, 2, &out));
    NEAR(out, 90, 80, 70, 60, 50, 40);
    OK(glesium_tensor_normalize(grey, (float[]){30}, (float[]){2}, 1, &out));
    HOLDS(out, -10, -5, 0, 5, 10, 15);
    // 255 times the Gaussian's weights at 2, 1 and 0.
    OK(glesium_tensor_blur(IMAGE(gpu, SHAPE(1, 5, 1), 0, 0, 255, 0, 0), 1, "nearest", &out));
    NEAR(out, 14, 62, 102, 62, 14);
    OK(glesium_tensor_premultiply_alpha(IMAGE(gpu, SHAPE(1, 1, 4), 250, 100, 0, 204), &out));
    NEAR(out, 200, 80, 0, 204);
    OK(glesium_tensor_unpremultiply_alpha(out, &out));
    NEAR(out, 250, 100, 0, 204);

    FAILS(INVALID_ARGUMENT, glesium_tensor_blur(grey, 1, "bounce", &out));
    CHECK(strstr(glesium_last_error(), "reflect"));
    FAILS(INVALID_ARGUMENT, glesium_tensor_normalize(grey, NULL, NULL, 1, &out));
    FAILS(TYPE_MISMATCH, glesium_tensor_quarter_turns(MATRIX(gpu, 1, 1, 0), 1, &out));
    test_placement(gpu, grey);
    test_yuv(gpu);
}
