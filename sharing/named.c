#include "sharing/named.h"

#include "sharing/manager.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHM_FOLDER "/dev/shm"
#define CLAIM_NAME "/guardkit_%016" PRIx64 "_message"

enum { MAX_NAME_LENGTH = 59, PATH_SIZE = sizeof SHM_FOLDER + GK_NAME_SIZE };

static _Atomic int32_t *count_of(const gk_segment *segment) {
    return (_Atomic int32_t *)(void *)segment->map;
}

void gk_named_add_reference(gk_segment *segment) {
    atomic_fetch_add(count_of(segment), 1);
}

void gk_named_drop_reference(gk_segment *segment) {
    if (atomic_fetch_sub(count_of(segment), 1) == 1) {
        shm_unlink(segment->id.name);
        gk_manager_report(segment->manager, segment->id.name, true);
    }
}

static gk_status random_number(uint64_t *number, gk_error *err) {
    return getentropy(number, sizeof *number) == 0 ? GK_OK : gk_system_error(err, "choose a name");
}

static gk_status map_counted(gk_sharing *sharing, const gk_segment_id *id, int descriptor,
                             size_t bytes, gk_segment **out, gk_error *err) {
    gk_status status = gk_segment_map(sharing, id, GK_SHARE_NAME, descriptor, bytes, out, err);
    if (status == GK_OK) {
        gk_named_add_reference(*out);
        (*out)->counted = true;
    }
    return status;
}

gk_status gk_named_create(gk_sharing *sharing, size_t bytes, gk_segment **out, gk_error *err) {
    uint64_t number = 0;
    gk_status status = random_number(&number, err);
    if (status != GK_OK) {
        return status;
    }
    gk_segment_id id = {0};
    (void)snprintf(id.name, sizeof id.name, "/guardkit_%d_%016" PRIx64, getpid(), number);
    gk_manager_report(sharing->manager, id.name, false);
    int descriptor = shm_open(id.name, O_RDWR | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
    if (descriptor < 0) {
        return gk_system_error(err, "create a named segment");
    }
    bytes += GK_NAMED_HEADER_BYTES;
    status = TEMP_FAILURE_RETRY(fallocate(descriptor, 0, 0, (off_t)bytes)) == 0
                 ? map_counted(sharing, &id, descriptor, bytes, out, err)
                 : gk_system_error(err, "size a segment in " SHM_FOLDER);
    close(descriptor);
    if (status == GK_OK) {
        (*out)->manager = sharing->manager;
    } else {
        shm_unlink(id.name);
    }
    return status;
}

/* Opening a segment writes to it, so other programs' files are not to be taken for segments. */
static bool is_segment_name(const char *name) {
    return strlen(name) <= MAX_NAME_LENGTH &&
           (strstr(name, "/guardkit_") == name || strstr(name, "/torch_") == name) &&
           !strchr(name + 1, '/');
}

gk_status gk_named_open(gk_sharing *sharing, const char *manager, const char *name,
                        gk_segment **out, gk_error *err) {
    if (!is_segment_name(name)) {
        return gk_error_set(err, GK_ERR_FORMAT,
                            "a segment's name begins with /torch_ or /guardkit_, and has at most "
                            "%d bytes and no other slash",
                            MAX_NAME_LENGTH);
    }
    gk_segment_id id = {0};
    memcpy(id.name, name, strlen(name));
    if ((*out = gk_segment_find(sharing, &id))) {
        return GK_OK;
    }
    int descriptor = shm_open(name, O_RDWR, 0);
    if (descriptor < 0) {
        return gk_system_error(err, "open a named segment");
    }
    struct stat file;
    if (fstat(descriptor, &file) != 0 || file.st_size < GK_NAMED_HEADER_BYTES) {
        close(descriptor);
        return gk_error_set(err, GK_ERR_FORMAT, "the named segment has no header");
    }
    gk_status status = map_counted(sharing, &id, descriptor, (size_t)file.st_size, out, err);
    close(descriptor);
    if (status == GK_OK && gk_manager_connect(sharing, manager, &(*out)->manager, NULL) != GK_OK) {
        (*out)->manager = NULL; /* The memory is good without one. */
    }
    return status;
}

static const char *claim_path(char path[PATH_SIZE], uint64_t claim) {
    (void)snprintf(path, PATH_SIZE, SHM_FOLDER CLAIM_NAME, claim);
    return path + strlen(SHM_FOLDER);
}

gk_status gk_named_claim(gk_segment *segment, uint64_t *claim, gk_error *err) {
    gk_status status = random_number(claim, err);
    if (status != GK_OK) {
        return status;
    }
    char target[PATH_SIZE];
    char path[PATH_SIZE];
    (void)snprintf(target, sizeof target, SHM_FOLDER "%s", segment->id.name);
    gk_manager_report(segment->manager, claim_path(path, *claim), false);
    gk_named_add_reference(segment);
    if (link(target, path) != 0) {
        status = gk_system_error(err, "pass on a named segment");
        gk_named_drop_reference(segment);
    }
    return status;
}

void gk_named_redeem(gk_sharing *sharing, const char *name, uint64_t claim) {
    char path[PATH_SIZE];
    const char *claim_name = claim_path(path, claim);
    gk_segment *segment = NULL;
    if (gk_named_open(sharing, "", name, &segment, NULL) == GK_OK && segment) {
        if (unlink(path) == 0) {
            gk_manager_report(segment->manager, claim_name, true);
            gk_named_drop_reference(segment);
        }
        gk_segment_release(segment);
    }
}
