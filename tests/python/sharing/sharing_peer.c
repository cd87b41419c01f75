/* A C program that exchanges four floats each way with a PyTorch process.
 *
 * Arguments: PyTorch's descriptor, or its manager and name. It doubles PyTorch's floats, and prints
 * where its own are. After a line of input, it prints its first float. */
#include <guardkit/sharing.h>

#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 4 };

static gk_error err = GK_ERROR_INIT;
#define TRY(call) ((call) == GK_OK ? (void)0 : (puts(err.message), exit(EXIT_FAILURE)))

int main(int argc, char **argv) {
    bool named = argc == 3;
    gk_runtime *runtime = NULL;
    gk_sharing *sharing = NULL;
    gk_storage *theirs = NULL;
    gk_storage *ours = NULL;
    TRY(gk_runtime_create(NULL, &runtime, &err));
    TRY(gk_sharing_create(runtime, &sharing, &err));
    if (named) {
        TRY(gk_sharing_set_manager(sharing, argv[1], &err));
        TRY(gk_sharing_open_name(sharing, argv[1], argv[2], COUNT, GK_DTYPE_FLOAT32, &theirs,
                                 &err));
        TRY(gk_storage_end_handoff(theirs, &err));
    } else {
        int descriptor = (int)strtol(argv[1], NULL, 10);
        TRY(gk_sharing_open_descriptor(sharing, descriptor, COUNT * sizeof(float), &theirs, &err));
    }
    TRY(gk_sharing_allocate(sharing, named ? GK_SHARE_NAME : GK_SHARE_DESCRIPTOR,
                            COUNT * sizeof(float), &ours, &err));
    float *numbers = gk_storage_data(ours);
    for (int i = 0; i < COUNT; i++) {
        ((float *)gk_storage_data(theirs))[i] *= 2;
        numbers[i] = (float)i;
    }
    gk_location where;
    gk_storage_locate(ours, &where);
    if (named) {
        TRY(gk_storage_begin_handoff(ours, &err));
    }
    printf("%d %s %s\n", where.descriptor, where.manager, where.name);
    (void)fflush(stdout);
    (void)getchar();
    printf("%g\n", numbers[0]);
    gk_storage_release(theirs);
    gk_storage_release(ours);
    gk_sharing_destroy(sharing);
    gk_runtime_destroy(runtime);
    return EXIT_SUCCESS;
}
