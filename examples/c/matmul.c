// Multiplies two matrices on the GPU, with no display server.
//
//   cc matmul.c $(pkg-config --cflags --libs glesium) -o matmul
//   ./matmul [/dev/dri/renderD128]
#include <glesium.h>
#include <stdio.h>

static glesium_status multiply(glesium_device gpu) {
    const float left[] = {1, 2, 3, 4, 5, 6}, right[] = {1, 0, -1};
    float product[2];
    glesium_report info;
    glesium_tensor a, b, c;
    const char *renderer;
    glesium_status status;

    if ((status = glesium_device_info(gpu, &info))) return status;
    if (!glesium_report_field(info, "renderer", &renderer)) puts(renderer);
    glesium_report_close(info);

    if ((status = glesium_device_tensor(gpu, (size_t[]){2, 3}, 2, GLESIUM_F32, left, 6, &a)) ||
        (status = glesium_device_tensor(gpu, (size_t[]){3, 1}, 2, GLESIUM_F32, right, 3, &b)) ||
        (status = glesium_tensor_matmul(a, b, &c)) ||
        (status = glesium_tensor_read_into(c, GLESIUM_F32, product, 2))) {
        return status;
    }
    printf("%g %g\n", product[0], product[1]);
    return GLESIUM_STATUS_OK;
}

int main(int argc, char **argv) {
    const char *chosen_gpu[] = {"render_node", argc > 1 ? argv[1] : NULL, NULL};
    glesium_device gpu;
    glesium_status status = glesium_device_new(argc > 1 ? chosen_gpu : NULL, &gpu);
    if (!status) {
        status = multiply(gpu);
        // This closes its tensors too.
        glesium_device_close(gpu);
    }
    if (status) fprintf(stderr, "error: %s\n", glesium_last_error());
    return status ? 1 : 0;
}
