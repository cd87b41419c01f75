#include "stand_in.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { INVALID_VALUE = 1, OUT_OF_MEMORY, NOT_INITIALIZED, INVALID_HANDLE = 400, NOT_READY = 600 };
enum { ALLOCATIONS = 8, ALLOCATION_BYTES = 4 << 20, EVENTS = 4096, INTERPROCESS = 4 };

typedef struct handle {
    uint64_t index; /* Counted from one. */
    char rest[56];
} handle;

typedef struct allocation {
    atomic_int owner; /* A process, or zero if it is free. */
    uint64_t id;
    bool exportable;
} allocation;

typedef struct event {
    atomic_int owner;
    bool interprocess;
    size_t stream;
    int position;                    /* In `stream`, when it was recorded. */
    int waited_at[STAND_IN_STREAMS]; /* The position of each stream's last wait for it. */
} event;

static struct gpu {
    stand_in_books books;
    _Atomic uint64_t last_id;
    allocation allocations[ALLOCATIONS];
    event events[EVENTS];
    char memory[ALLOCATIONS][ALLOCATION_BYTES];
} * gpu;

static pid_t starter;

__attribute__((constructor)) static void map_gpu(void) {
    gpu = mmap(NULL, sizeof *gpu, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

stand_in_books *stand_in_open_books(void) {
    return &gpu->books;
}

static bool claim(atomic_int *owner) {
    return atomic_compare_exchange_strong(owner, &(int){0}, getpid());
}

/* ---- The device. As with the real driver, a child cannot use what its parent started. ---- */

static int check_started(void) {
    return starter == getpid() ? 0 : NOT_INITIALIZED;
}

int cuInit(unsigned flags) {
    starter = starter ? starter : getpid();
    return flags ? INVALID_VALUE : check_started();
}

int cuGetErrorString(int result, const char **text) {
    *text = result == INVALID_VALUE ? "invalid argument" : "error";
    return 0;
}

int cuDeviceGetCount(int *count) {
    *count = 1;
    return check_started();
}

int cuDeviceGet(int *device, int index) {
    *device = index;
    return index ? INVALID_VALUE : check_started();
}

int cuDeviceGetUuid_v2(char *uuid, int device) {
    memset(uuid, 'a' + device, 16);
    return check_started();
}

int cuDevicePrimaryCtxRetain(void **context, int device) {
    *context = gpu + device;
    return check_started();
}

int cuCtxPushCurrent_v2(void *context) {
    return context == gpu ? check_started() : INVALID_VALUE;
}

int cuCtxPopCurrent_v2(void **context) {
    *context = gpu;
    return 0;
}

int cuCtxGetDevice(int *device) {
    return cuDeviceGet(device, 0);
}

/* ---- Memory ---- */

static size_t index_at(uintptr_t address) {
    return (address - (uintptr_t)gpu->memory) / ALLOCATION_BYTES;
}

int cuMemAlloc_v2(uintptr_t *address, size_t bytes) {
    for (size_t i = 0; bytes <= ALLOCATION_BYTES && i < ALLOCATIONS; i++) {
        if (claim(&gpu->allocations[i].owner)) {
            gpu->allocations[i].id = ++gpu->last_id;
            gpu->allocations[i].exportable = !gpu->books.expandable_segments;
            *address = (uintptr_t)gpu->memory[i];
            return 0;
        }
    }
    return OUT_OF_MEMORY;
}

int cuMemFree_v2(uintptr_t address) {
    gpu->allocations[index_at(address)].owner = 0;
    return 0;
}

int cuMemGetAddressRange_v2(uintptr_t *base, size_t *bytes, uintptr_t address) {
    if (base) {
        *base = (uintptr_t)gpu->memory[index_at(address)];
    }
    if (bytes) {
        *bytes = ALLOCATION_BYTES;
    }
    return 0;
}

int cuPointerGetAttribute(uint64_t *id, int attribute, uintptr_t address) {
    enum { BUFFER_ID = 7 };
    *id = gpu->allocations[index_at(address)].id;
    return attribute == BUFFER_ID ? 0 : INVALID_VALUE;
}

static int copy(void *to, const void *from, size_t bytes) {
    memcpy(to, from, bytes);
    return 0;
}

int cuMemcpyHtoD_v2(void *to, const void *from, size_t bytes) __attribute__((alias("copy")));
int cuMemcpyDtoH_v2(void *to, const void *from, size_t bytes) __attribute__((alias("copy")));
int cuMemcpyDtoD_v2(void *to, const void *from, size_t bytes) __attribute__((alias("copy")));

int cuMemcpyPeer(void) {
    return INVALID_VALUE;
}

int cuIpcGetMemHandle(handle *out, uintptr_t base) {
    *out = (handle){.index = index_at(base) + 1};
    return gpu->allocations[index_at(base)].exportable ? 0 : INVALID_VALUE;
}

int cuIpcOpenMemHandle_v2(uintptr_t *base, handle given, unsigned flags) {
    int owner = gpu->allocations[given.index - 1].owner;
    if (!flags || !owner || owner == getpid()) {
        return INVALID_HANDLE;
    }
    *base = (uintptr_t)gpu->memory[given.index - 1];
    gpu->books.open_allocations++;
    return 0;
}

int cuIpcCloseMemHandle(uintptr_t base) {
    gpu->books.open_allocations--;
    return index_at(base) < ALLOCATIONS ? 0 : INVALID_VALUE;
}

/* ---- Streams ---- */

int cuStreamQuery(size_t stream) {
    return gpu->books.finished[stream] < gpu->books.queued[stream] ? NOT_READY : 0;
}

static void finish(size_t first, size_t end) {
    if (gpu->books.before_waiting) {
        gpu->books.before_waiting();
    }
    for (size_t stream = first; stream < end; stream++) {
        gpu->books.finished[stream] = gpu->books.queued[stream];
    }
}

int cuStreamSynchronize(size_t stream) {
    gpu->books.stream_waits[stream]++;
    finish(stream, stream + 1);
    return 0;
}

int cuCtxSynchronize(void) {
    gpu->books.context_waits++;
    finish(0, STAND_IN_STREAMS);
    return 0;
}

int cuStreamWaitEvent(size_t stream, event *awaited, unsigned flags) {
    awaited->waited_at[stream] = ++gpu->books.queued[stream];
    return awaited->owner && !flags ? 0 : INVALID_HANDLE;
}

/* ---- Events. Opening another process's event gives the same pointer. ---- */

int cuEventCreate(event **out, unsigned flags) {
    for (event *each = gpu->events; each < gpu->events + EVENTS; each++) {
        if (!each->owner && claim(&each->owner)) {
            each->interprocess = flags & INTERPROCESS;
            memset(each->waited_at, 0, sizeof each->waited_at);
            gpu->books.interprocess_events += each->interprocess;
            *out = each;
            return 0;
        }
    }
    return OUT_OF_MEMORY;
}

int cuEventDestroy_v2(event *doomed) {
    if (doomed->owner == getpid()) {
        for (size_t stream = 0; stream < STAND_IN_STREAMS; stream++) {
            gpu->books.events_destroyed_too_soon +=
                doomed->waited_at[stream] > gpu->books.finished[stream];
        }
        gpu->books.interprocess_events -= doomed->interprocess;
        doomed->owner = 0;
    }
    return 0;
}

int cuEventRecord(event *recorded, size_t stream) {
    recorded->stream = stream;
    recorded->position = gpu->books.queued[stream];
    return 0;
}

int cuEventQuery(const event *recorded) {
    return gpu->books.finished[recorded->stream] < recorded->position ? NOT_READY : 0;
}

int cuEventSynchronize(const event *recorded) {
    finish(recorded->stream, recorded->stream + 1);
    return 0;
}

int cuIpcGetEventHandle(handle *out, const event *exported) {
    *out = (handle){.index = (uint64_t)(exported - gpu->events) + 1};
    return exported->interprocess ? 0 : INVALID_VALUE;
}

int cuIpcOpenEventHandle(event **out, handle given) {
    *out = &gpu->events[given.index - 1];
    return (*out)->owner && (*out)->owner != getpid() ? 0 : INVALID_HANDLE;
}
